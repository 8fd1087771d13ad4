// No global of the VM is ever destroyed, because other threads go on running, or waiting on one, while the process
// exits. A destructor is registered through this function. It is hidden, so native libraries still reach the C
// library's, and their handlers and destructors do run.
extern "C" [[gnu::visibility("hidden")]] int __cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/,
                                                          void* /*library*/) noexcept {
  return 0;
}
