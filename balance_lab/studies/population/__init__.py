"""`population`: careers on a calendar, with cohorts and churn."""
