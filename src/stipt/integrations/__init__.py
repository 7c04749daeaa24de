"""Adapters for APScheduler, Airflow and Django. They use only Stipt's public names."""
