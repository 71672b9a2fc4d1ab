"""What the sections' pages share: one self-contained file each, which works offline.

A section's template extends `base.html` and may import `macros.html`. `page.write_page` fills it
in, and `figures` draws what it embeds. Only `figures` imports matplotlib.
"""
