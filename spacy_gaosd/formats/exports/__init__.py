"""The JSON exports of Prodigy, Doccano and Label Studio."""
