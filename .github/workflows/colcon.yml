name: colcon

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy, kilted]
    container: ros:${{ matrix.distro }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/swarm_spi
      - name: Install dependencies
        run: |
          apt-get update
          rosdep update --include-eol-distros --rosdistro "$ROS_DISTRO"
          rosdep install --yes --from-paths src --ignore-src
      - name: Build and test
        run: |
          # shellcheck source=/dev/null
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          colcon build
          colcon test --event-handlers console_direct+
          colcon test-result --verbose
