"""The Narrative panel."""
