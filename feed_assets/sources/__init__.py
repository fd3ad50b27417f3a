"""Where observations come from: one connector for each kind of source, and the caption formats that they share.

Only a connector's own package knows its platform's ids and addresses.
"""
