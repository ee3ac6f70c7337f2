from textcomb.cli import main

main()
