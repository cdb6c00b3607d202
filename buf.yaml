version: v2
modules:
  - path: proto
lint:
  use: [STANDARD, COMMENTS]
  except:
    # Clients generate their code from the released path, `proto/native.proto`.
    - DIRECTORY_SAME_PACKAGE
    - PACKAGE_DIRECTORY_MATCH
    # Released enums such as `Channel` have a real default as their zero, and JSON shows its name.
    - ENUM_ZERO_VALUE_SUFFIX
  # The stored format has its own versions and migrations.
  ignore: [proto/store.proto]
breaking:
  use: [FILE]
  ignore: [proto/store.proto]
