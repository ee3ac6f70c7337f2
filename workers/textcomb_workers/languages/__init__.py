"""What textcomb knows of each language: stop words, stems and spelling."""
