"""Readers of files that are neither tables nor chats: plain text, mail, references and tweets."""
