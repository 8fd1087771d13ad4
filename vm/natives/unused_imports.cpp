// The JVM_* functions that the JDK's libraries import and the VM does not implement. The libraries bind every import as
// they load, so each must exist. Nearly all serve native methods that are builtins here, and are never reached.
#include <string>

#include "vm/jni/entry.h"
#include "vm/library/jdk.h"
#include "vm/objects/exceptions.h"

// clang-format off
#define DEMI_UNUSED_IMPORTS(X) \
  X(ActiveProcessorCount) X(AddModuleExports) X(AddModuleExportsToAll) X(AddModuleExportsToAllUnnamed) \
  X(AddReadsModule) X(AreNestMates) X(ArrayCopy) X(AssertionStatusDirectives) X(BeforeHalt) X(CallStackWalk) \
  X(ConstantPoolGetClassAt) X(ConstantPoolGetClassAtIfLoaded) X(ConstantPoolGetClassRefIndexAt) \
  X(ConstantPoolGetDoubleAt) X(ConstantPoolGetFieldAt) X(ConstantPoolGetFieldAtIfLoaded) X(ConstantPoolGetFloatAt) \
  X(ConstantPoolGetIntAt) X(ConstantPoolGetLongAt) X(ConstantPoolGetMemberRefInfoAt) X(ConstantPoolGetMethodAt) \
  X(ConstantPoolGetMethodAtIfLoaded) X(ConstantPoolGetNameAndTypeRefIndexAt) X(ConstantPoolGetNameAndTypeRefInfoAt) \
  X(ConstantPoolGetSize) X(ConstantPoolGetStringAt) X(ConstantPoolGetTagAt) X(ConstantPoolGetUTF8At) X(CurrentThread) \
  X(CurrentTimeMillis) X(DefineArchivedModules) X(DefineClassWithSource) X(DefineModule) X(DesiredAssertionStatus) \
  X(DumpClassListToFile) X(DumpDynamicArchive) X(DumpThreads) X(FillInStackTrace) X(FindClassFromBootLoader) \
  X(FindClassFromCaller) X(FindLoadedClass) X(FindPrimitiveClass) X(FindSignal) X(FreeMemory) X(GC) X(GetAllThreads) \
  X(GetAndClearReferencePendingList) X(GetArrayElement) X(GetArrayLength) X(GetCallerClass) X(GetClassAccessFlags) \
  X(GetClassAnnotations) X(GetClassConstantPool) X(GetClassContext) X(GetClassDeclaredConstructors) \
  X(GetClassDeclaredFields) X(GetClassDeclaredMethods) X(GetClassInterfaces) X(GetClassModifiers) \
  X(GetClassSignature) X(GetClassSigners) X(GetClassTypeAnnotations) X(GetDeclaredClasses) X(GetDeclaringClass) \
  X(GetEnclosingMethodInfo) X(GetExtendedNPEMessage) X(GetFieldTypeAnnotations) X(GetInheritedAccessControlContext) \
  X(GetMethodParameters) X(GetMethodTypeAnnotations) X(GetNanoTimeAdjustment) X(GetNestHost) X(GetNestMembers) \
  X(GetPermittedSubclasses) X(GetPrimitiveArrayElement) X(GetProperties) X(GetProtectionDomain) \
  X(GetRandomSeedForDumping) X(GetRecordComponents) X(GetSimpleBinaryName) X(GetStackAccessControlContext) \
  X(GetSystemPackage) X(GetSystemPackages) X(GetTemporaryDirectory) X(GetVmArguments) X(Halt) \
  X(HasReferencePendingList) X(HoldsLock) X(IHashCode) X(InitAgentProperties) X(InitClassName) \
  X(InitStackTraceElement) X(InitStackTraceElementArray) X(InitializeFromArchive) X(InternString) X(Interrupt) \
  X(InvokeMethod) X(IsArrayClass) X(IsCDSDumpingEnabled) X(IsDumpingClassList) X(IsHiddenClass) X(IsPrimitiveClass) \
  X(IsRecord) X(IsSharingEnabled) X(IsUseContainerSupport) X(LatestUserDefinedLoader) X(LogLambdaFormInvoker) \
  X(LookupDefineClass) X(LookupLambdaProxyClassFromArchive) X(MaxMemory) X(MoreStackWalk) X(NewArray) \
  X(NewInstanceFromConstructor) X(NewMultiArray) X(PhantomReferenceRefersTo) X(RaiseSignal) X(ReferenceClear) \
  X(ReferenceRefersTo) X(RegisterLambdaProxyClassForArchiving) X(RegisterSignal) X(ResumeThread) X(SetArrayElement) \
  X(SetBootLoaderUnnamedModule) X(SetClassSigners) X(SetNativeThreadName) X(SetPrimitiveArrayElement) \
  X(SetThreadPriority) X(Sleep) X(StartThread) X(StopThread) X(SupportsCX8) X(SuspendThread) X(TotalMemory) \
  X(WaitForReferencePendingList) X(Yield)
// clang-format on

namespace demi {
namespace {

void* unsupported(const char* name) {
  VmEntry vm(*Thread::current());
  return throw_new(vm.thread, jdk::unsupported_operation_exception, std::string("demi does not support JVM_") + name);
}

}  // namespace

#define DEMI_FAIL_BY_NAME(name) \
  DEMI_EXPORT __attribute__((cold)) void* JVM_##name() { return unsupported(#name); }
DEMI_UNUSED_IMPORTS(DEMI_FAIL_BY_NAME)

}  // namespace demi
