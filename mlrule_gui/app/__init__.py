"""The desktop app. All Qt code lives here."""
