from solo.cli.main import main

main()
