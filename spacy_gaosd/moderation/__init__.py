"""Using a trained pipeline on a site's comments: `scan`, `calibrate`, `audit` and `adapt`."""
