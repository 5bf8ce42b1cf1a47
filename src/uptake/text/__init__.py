"""Words, stems, token estimates, slugs and front matter."""
