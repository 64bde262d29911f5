from labcore.cli import main

main()
