"""HTTP routes and the pages. No ranking logic lives here."""
