"""Checked claims from episodes, and proposals made of them for a curated ontology."""
