-- The tables that the test asks about. Nothing here is executed.
CREATE TABLE customer (id integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE "order" (id integer PRIMARY KEY, customer_id integer REFERENCES customer, total numeric);
