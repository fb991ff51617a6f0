"""`report`: one page from the results that were saved in a folder."""
