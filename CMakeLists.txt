cmake_minimum_required(VERSION 3.21)
project(swarm_spi)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)

option(PYTHON_ONLY "Build the messages quickly, without what only C++ nodes need" OFF)
if(PYTHON_ONLY)
  list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces
    EXCLUDE REGEX "^rosidl_typesupport(_introspection)?_cpp:")
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
  add_compile_options(-w)  # As one file, the generated code repeats its declarations.
endif()

file(GLOB interfaces RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS
  msg/*.msg action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces})

if(PYTHON_ONLY)
  # The descriptions reuse each other's names, so they cannot be compiled as one file.
  get_target_property(descriptions ${PROJECT_NAME}__rosidl_generator_c SOURCES)
  list(FILTER descriptions INCLUDE REGEX "__description.c$")
  set_source_files_properties(${descriptions} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  # Most of the build would go on parsing the same standard headers again for every message.
  foreach(kind cpp fastrtps_c fastrtps_cpp introspection_cpp)
    if(TARGET ${PROJECT_NAME}__rosidl_typesupport_${kind})
      target_precompile_headers(${PROJECT_NAME}__rosidl_typesupport_${kind} PRIVATE
        <algorithm> <array> <functional> <limits> <map> <memory>
        <sstream> <stdexcept> <string> <vector>)
    endif()
  endforeach()
endif()

# The ROS wheels' targets name include folders that exist only where the wheels were built.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
foreach(target IN LISTS imported)
  get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
  set(existing "")
  foreach(folder IN LISTS folders)
    if(EXISTS "${folder}")
      list(APPEND existing "${folder}")
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${existing}")
endforeach()

# CMake refuses to export numpy's include folder when the environment lies inside the checkout.
set(bindings ${PROJECT_NAME}__rosidl_generator_py)
get_target_property(folders ${bindings} INTERFACE_INCLUDE_DIRECTORIES)
if(folders)
  set_target_properties(${bindings} PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${folders}>")
endif()

# The message generator has already installed a Python package of this name, and before Lyrical
# ament_python_install_package cannot be called twice. So the sources are laid over it.
ament_get_python_install_dir(python_dir)
install(DIRECTORY ${PROJECT_NAME} DESTINATION "${python_dir}" PATTERN "*.pyc" EXCLUDE)
install(DIRECTORY config msg DESTINATION "${python_dir}/${PROJECT_NAME}/share")
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN "*.pyc" EXCLUDE)
install(FILES plugin.xml DESTINATION share/${PROJECT_NAME})
install(PROGRAMS scripts/swarm-spi DESTINATION lib/${PROJECT_NAME})
install(PROGRAMS scripts/swarm-spi DESTINATION bin)

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(launch test/launch TIMEOUT 300)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
