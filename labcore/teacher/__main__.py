from labcore.teacher.cli import main

main()
