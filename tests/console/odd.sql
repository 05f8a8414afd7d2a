-- Names that are HTML.
CREATE TABLE "<img src=x onerror=alert(1)>" (id INTEGER PRIMARY KEY, "<b>kalın</b>" TEXT);
CREATE TABLE "a JOIN b" (other INT REFERENCES "<img src=x onerror=alert(1)>");

-- A family, whose references nobody declared.
CREATE TABLE supplier (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE purchase_2024 (id INTEGER PRIMARY KEY, supplier_id INT, amount REAL, day DATE);
CREATE TABLE purchase_2025 (id INTEGER PRIMARY KEY, supplier_id INT, amount REAL, day DATE);
