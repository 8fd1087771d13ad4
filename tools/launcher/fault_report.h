// What happens on a hardware fault or an abort.
#pragma once

namespace demi {

// From now on a null check that faults in compiled code goes on as an exception. Any other fault prints the signal, the
// compiled method, the Java stack and how to run without the compiler, and then ends the process with that signal.
void install_fault_handlers();

}  // namespace demi
