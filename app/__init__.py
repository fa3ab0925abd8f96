"""The SPA Lab dashboard and the `spa` command. Installed as `spa_lab`."""
