"""Mail: the text of one message, threads, and the files that hold messages."""
