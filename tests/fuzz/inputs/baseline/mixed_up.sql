UPDATE packed SET data = ( SELECT data FROM packed WHERE name = 'scene' ) WHERE name = 'asset'
INSERT INTO packed SELECT * FROM packed WHERE name = 'tick'
ALTER TABLE run ADD COLUMN extra
