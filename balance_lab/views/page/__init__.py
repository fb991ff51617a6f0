"""The page that `report` writes. Each result becomes findings and blocks; a template draws them."""
