"""One module per publisher format. A converter takes the paths of its catalogue entry's files, in order."""
