"""Chat exports, recognised by their content. Each parser gives messages, which become documents."""
