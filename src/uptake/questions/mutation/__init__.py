"""Questions whose key is a fact: what the tests did when a changed line was given a fault."""
