UPDATE command SET tick = 1 , sequence = 5 , json = replace ( json , '0.5' , '0.25' ) WHERE run = 1
UPDATE event SET tick = 2 , type = 'part' , b = NULL , detail = x'ff' WHERE sequence = 1
UPDATE impact SET data = zeroblob ( 32 ) , tick = tick + 0 WHERE run = 1
UPDATE tick SET hash = '0123456789abcdef' WHERE tick = 3
UPDATE checkpoint SET tick = tick + 0 , run = run + 0
DELETE FROM tick WHERE run = 2 AND tick > 3
