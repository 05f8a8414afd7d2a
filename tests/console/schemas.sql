-- Several schemas, a name that two of them have, and names that need quotes.
CREATE SCHEMA sales;
CREATE SCHEMA crm;
CREATE SCHEMA support;
CREATE TYPE sales.stage AS ENUM ('open', 'paid');
CREATE TABLE crm."Customer" (id int PRIMARY KEY, "Full Name" text, credit_limit numeric);
CREATE TABLE sales."order" (id int PRIMARY KEY, "CustomerId" int REFERENCES crm."Customer", stage sales.stage);
CREATE TABLE sales.note (id int PRIMARY KEY, order_id int REFERENCES sales."order", body text);
CREATE TABLE support.note (ticket int PRIMARY KEY, customer int REFERENCES crm."Customer", answer text);
