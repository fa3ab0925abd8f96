"""Demo data, logo and style. Installed as `spa_lab_assets`."""
