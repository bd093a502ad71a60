from camels.cli.app import main

main()
