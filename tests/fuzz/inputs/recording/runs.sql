UPDATE run SET fork_tick = 1 , last_tick = 3 WHERE id = 2
UPDATE run SET parent = 1 , base = 1 , rate = 50 , finished = 0 , halt = 'stopped' , dropped = 0 WHERE id = 2
UPDATE run_limit SET value = 1000 WHERE run = 1 AND name = 'bodies'
CREATE TABLE bookmark (run INTEGER NOT NULL, tick INTEGER NOT NULL)
INSERT INTO bookmark VALUES ( 2 , 3 )
