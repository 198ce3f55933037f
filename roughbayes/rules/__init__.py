"""IF-THEN rules, and one module for each way to mine them."""
