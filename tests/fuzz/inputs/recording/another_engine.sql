UPDATE run SET engine = 'another' , last_tick = 4 WHERE id = 1
UPDATE run SET engine = 'capture:other' WHERE id = 2
UPDATE pose SET last_tick = last_tick + 0 , key_tick = 0 , tick = tick + 0 WHERE run = 1
UPDATE pose SET data = substr ( data , 1 , 9000 ) WHERE run = 2
