// The native half of the programs in lifetime_test.cpp.
#include <jni.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace {

JavaVM* the_vm = nullptr;
std::atomic<bool> is_in_use = false;
std::atomic<bool> is_torn_down = false;

[[gnu::destructor]] void say_unloaded() {
  if (is_in_use) std::puts("destructor");
}

void run(JNIEnv* env, jobject task) {
  env->CallVoidMethod(task, env->GetMethodID(env->GetObjectClass(task), "run", "()V"));
}

}  // namespace

extern "C" {

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  the_vm = vm;
  return JNI_VERSION_10;
}

JNIEXPORT void JNI_OnUnload(JavaVM* /*vm*/, void* /*reserved*/) {
  std::puts("JNI_OnUnload");
  std::fflush(stdout);
}

JNIEXPORT void Java_Main_writeAtExit(JNIEnv* /*env*/, jclass /*main*/) {
  is_in_use = true;
  std::puts("buffered");
  std::atexit([] {
    is_torn_down = true;
    std::puts("handler");
  });
}

JNIEXPORT jboolean Java_Main_isTornDown(JNIEnv* /*env*/, jclass /*main*/) {
  return static_cast<jboolean>(is_torn_down);
}

// Returns once another thread holds the lock of a stream that it will read for ever.
JNIEXPORT void Java_Main_readForEver(JNIEnv* /*env*/, jclass /*main*/) {
  int ends[2];  // NOLINT(modernize-avoid-c-arrays)
  if (pipe(ends) != 0) std::abort();
  dup2(ends[0], STDIN_FILENO);
  std::thread([] { std::getchar(); }).detach();
  while (ftrylockfile(stdin) == 0) funlockfile(stdin);
}

// Runs the task on a thread that has every signal blocked, and that detaches while it holds the task's monitor. True if
// the thread gets its mask back.
JNIEXPORT jboolean Java_Main_runAttached(JNIEnv* caller, jclass /*main*/, jobject local_task) {
  jobject task = caller->NewGlobalRef(local_task);
  sigset_t mask;
  std::thread([&] {
    sigfillset(&mask);
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    JNIEnv* env = nullptr;
    the_vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr);
    env->MonitorEnter(task);
    env->MonitorEnter(task);
    run(env, task);
    the_vm->DetachCurrentThread();
    pthread_sigmask(SIG_SETMASK, nullptr, &mask);
  }).join();
  caller->DeleteGlobalRef(task);
  return static_cast<jboolean>(sigismember(&mask, SIGSEGV));
}

// Sets the first element, waits until another thread has set the second, and then sets the third.
JNIEXPORT void Java_Main_waitInCriticalSection(JNIEnv* env, jclass /*main*/, jintArray array) {
  auto* elements = static_cast<jint*>(env->GetPrimitiveArrayCritical(array, nullptr));
  std::atomic_ref(elements[0]).store(1);
  while (std::atomic_ref(elements[1]) == 0) usleep(1000);
  elements[2] = 3;
  env->ReleasePrimitiveArrayCritical(array, elements, 0);
}

}  // extern "C"
