UPDATE packed SET name = 'pose' WHERE name = 'nothing'
INSERT INTO packed SELECT 'event' , data FROM packed WHERE name = 'command' AND 0
UPDATE packed SET data = substr ( data , 1 , 9000 ) WHERE name = 'tick'
DELETE FROM packed WHERE rowid > 100
UPDATE run SET last_tick = 3 , scene = 1 , finished = 1 WHERE id = 1
