from stipt.cli import main

main()
