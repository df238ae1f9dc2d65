"""Reports as text, JSON, CSV, XML and pictures. The only room that knows rich and matplotlib."""
