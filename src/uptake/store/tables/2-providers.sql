-- A provider is now a checksum of the account's variables, and one of those that choose an endpoint. Version 1
-- kept only the first. Where there were any variables, the endpoint is unknown, and must not pass for the default.

UPDATE session SET provider = provider || '-unknown' WHERE provider NOT IN ('', '00000000');
