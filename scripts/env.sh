# Source this in bash or zsh for a shell with everything that `make` has set up so far.

_swarm_root=$(cd "$(dirname "${BASH_SOURCE[0]:-$0}")/.." && pwd -P)
_swarm_work=$_swarm_root/.work

if [ -f "$_swarm_work/venv/bin/activate" ]; then
  . "$_swarm_work/venv/bin/activate"
  if [ -d "$_swarm_work/venv/share/rclpy" ]; then  # the wheels make the environment a ROS prefix
    export AMENT_PREFIX_PATH=$_swarm_work/venv${AMENT_PREFIX_PATH:+:$AMENT_PREFIX_PATH}
    export CMAKE_PREFIX_PATH=$_swarm_work/venv${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  fi
  if [ -f "$_swarm_work/install/local_setup.sh" ]; then
    COLCON_CURRENT_PREFIX=$_swarm_work/install
    . "$_swarm_work/install/local_setup.sh"
  fi
  # The checkout comes first, so that edits and new files need no rebuild.
  export PYTHONPATH=$_swarm_root${PYTHONPATH:+:$PYTHONPATH}
  export PATH=$PATH:$_swarm_work/gazebo/bin
else
  echo "Nothing is set up yet: run make setup in $_swarm_root" >&2
fi
unset _swarm_root _swarm_work
