"""Keep a record in step with git, PostgreSQL and Notion, and merge what other stores made."""
