from litcoach._cli.main import main

raise SystemExit(main())
