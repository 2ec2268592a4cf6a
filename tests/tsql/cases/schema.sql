CREATE TABLE src (k int, a int, b int);
CREATE TABLE other (k int, c int, d int);
CREATE TABLE dst (x int, y int);
CREATE TABLE keyed (id int IDENTITY, x int, y int);
CREATE TABLE log (v int);
