# The VM is compiled against the JDK's jni.h, and finds the JDK to run on when it starts.
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac_file)
cmake_path(GET javac_file PARENT_PATH jdk_bin)
find_path(DEMI_JNI_INCLUDE jni.h HINTS ${jdk_bin}/../include ENV JAVA_HOME PATH_SUFFIXES include REQUIRED)

demi_layer(demi_vm)
target_include_directories(demi_vm SYSTEM PUBLIC ${DEMI_JNI_INCLUDE} ${DEMI_JNI_INCLUDE}/linux)
set_source_files_properties(options.cpp PROPERTIES COMPILE_DEFINITIONS DEMI_VERSION="${PROJECT_VERSION}")
