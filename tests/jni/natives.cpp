// The native half of Main.java.
#include <jni.h>

#include <array>
#include <initializer_list>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr const char* kNameType = "()Ljava/lang/String;";

jobjectArray array_of(JNIEnv* env, const char* element_class, std::initializer_list<jobject> elements) {
  jobjectArray array = env->NewObjectArray(static_cast<jsize>(elements.size()), env->FindClass(element_class), nullptr);
  jsize index = 0;
  for (jobject element : elements) env->SetObjectArrayElement(array, index++, element);
  return array;
}

void collect(JNIEnv* env, jclass main) {
  env->CallStaticVoidMethod(main, env->GetStaticMethodID(main, "collect", "()V"));
}

jint registered(JNIEnv* env, jclass /*main*/) { return env->GetVersion(); }

}  // namespace

extern "C" {

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  JNIEnv* env = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8);
  JNINativeMethod method{const_cast<char*>("registered"), const_cast<char*>("()I"),
                         reinterpret_cast<void*>(registered)};
  env->RegisterNatives(env->FindClass("Main"), &method, 1);
  return JNI_VERSION_1_8;
}

JNIEXPORT jdouble Java_Main_spill(JNIEnv* env, jclass /*main*/, jbyte a, jfloat b, jshort c, jdouble d, jchar e,
                                  jfloat f, jint g, jdouble h, jlong i, jfloat j, jboolean k, jdouble l, jintArray m,
                                  jfloat n, jlong o, jdouble p, jfloat q, jdouble r) {
  double hash = 0;
  for (double value : {double(a), double(b), double(c), d, double(e), double(f), double(g), h, double(i), double(j),
                       double(k), l, double(env->GetArrayLength(m)), double(n), double(o), p, double(q), r}) {
    hash = 2 * hash + value;
  }
  return hash;
}

// Declared wider than in Java, so that the high bits of the result are set.
JNIEXPORT jint Java_Main_narrow(JNIEnv* /*env*/, jclass /*main*/, jint value) { return value; }
// NOLINTBEGIN(bugprone-reserved-identifier): the JNI's names for overloads
JNIEXPORT jfloat Java_Main_over_1loaded__F(JNIEnv* /*env*/, jclass /*main*/, jfloat value) { return -value; }
JNIEXPORT jint Java_Main_over_1loaded___3Ljava_lang_String_2(JNIEnv* env, jclass /*main*/, jarray values) {
  return env->GetArrayLength(values);
}
// NOLINTEND(bugprone-reserved-identifier)
JNIEXPORT jint Java_Main_gr_000f6_000dfe(JNIEnv* /*env*/, jclass /*main*/) { return 42; }

JNIEXPORT jobject Java_Main_calls(JNIEnv* env, jclass main, jobject receiver) {
  jclass base = env->GetSuperclass(env->GetObjectClass(receiver));
  jclass named = env->FindClass("Main$Named");
  jmethodID mixed = env->GetStaticMethodID(main, "mixed", "(ZBCSIJFDLjava/lang/Object;)Ljava/lang/String;");
  std::array<jvalue, 9> values{
      {{.z = 1}, {.b = -2}, {.c = 0xfffe}, {.s = -4}, {.i = 5}, {.j = -6}, {.f = 7.5F}, {.d = 8.5}, {.l = main}}};
  return array_of(env, "java/lang/String",
                  {env->CallObjectMethod(receiver, env->GetMethodID(base, "name", kNameType)),
                   env->CallObjectMethod(receiver, env->GetMethodID(named, "name", kNameType)),
                   env->CallNonvirtualObjectMethod(receiver, base, env->GetMethodID(base, "name", kNameType)),
                   env->CallStaticObjectMethodA(main, mixed, values.data()),
                   env->CallStaticObjectMethod(main, mixed, 0, -2, 3, -4, 5, jlong{1} << 35, 7.5F, 8.5, nullptr)});
}

JNIEXPORT jobject Java_Main_fields(JNIEnv* env, jclass /*main*/) {
  jclass base = env->FindClass("Main$Base");
  jobject made = env->NewObject(base, env->GetMethodID(base, "<init>", "(D)V"), 2.25);
  jfieldID small = env->GetFieldID(env->FindClass("Main$Derived"), "small", "B");
  jfieldID real = env->GetFieldID(base, "real", "D");
  jfieldID counter = env->GetStaticFieldID(base, "counter", "J");
  env->SetDoubleField(made, real, env->GetDoubleField(made, real) * env->GetByteField(made, small));
  env->SetByteField(made, small, -128);
  env->SetStaticLongField(base, counter, env->GetStaticLongField(base, counter) + 1);
  return made;
}

JNIEXPORT jintArray Java_Main_arrays(JNIEnv* env, jclass main, jintArray values) {
  jint* elements = env->GetIntArrayElements(values, nullptr);
  elements[0] = 10;
  collect(env, main);
  env->ReleaseIntArrayElements(values, elements, JNI_COMMIT);
  elements[1] = 20;
  env->ReleaseIntArrayElements(values, elements, JNI_ABORT);
  auto* pinned = static_cast<jint*>(env->GetPrimitiveArrayCritical(values, nullptr));
  pinned[3] = 40;
  env->ReleasePrimitiveArrayCritical(values, pinned, 0);

  std::array<jint, 2> last{};
  env->GetIntArrayRegion(values, 2, 2, last.data());
  jintArray result = env->NewIntArray(3);
  env->SetIntArrayRegion(result, 1, 2, last.data());
  return result;
}

JNIEXPORT jobject Java_Main_strings(JNIEnv* env, jclass /*main*/, jstring text) {
  const char* utf8 = env->GetStringUTFChars(text, nullptr);
  const jchar* utf16 = env->GetStringChars(text, nullptr);
  std::array<char, 16> part{};
  env->GetStringUTFRegion(text, 1, 3, part.data());
  std::string lengths =
      std::to_string(env->GetStringLength(text)) + "/" + std::to_string(env->GetStringUTFLength(text));
  jobject result = array_of(env, "java/lang/Object",
                            {env->NewStringUTF(utf8), env->NewString(utf16, 2), env->NewStringUTF(part.data()),
                             env->NewStringUTF(lengths.c_str())});
  env->ReleaseStringChars(text, utf16);
  env->ReleaseStringUTFChars(text, utf8);
  return result;
}

// One decimal digit for each fact.
JNIEXPORT jint Java_Main_references(JNIEnv* env, jclass main, jobject kept) {
  jobject previous = env->NewLocalRef(kept);
  for (int i = 0; i < 3'000'000; ++i) {
    jobject next = env->NewLocalRef(previous);
    env->DeleteLocalRef(previous);
    previous = next;
  }
  env->PushLocalFrame(4);
  jweak lost = env->NewWeakGlobalRef(env->NewIntArray(1));
  jobject global = env->NewGlobalRef(env->NewIntArray(2));
  jobject passed = env->PopLocalFrame(env->NewIntArray(3));
  jweak weak = env->NewWeakGlobalRef(kept);
  collect(env, main);
  jint digits = 0;
  for (int fact : std::initializer_list<int>{
           env->IsSameObject(previous, kept), env->IsSameObject(lost, nullptr), env->IsSameObject(weak, kept),
           env->GetArrayLength(static_cast<jarray>(global)), env->GetArrayLength(static_cast<jarray>(passed)),
           env->GetObjectRefType(passed), env->GetObjectRefType(global), env->GetObjectRefType(weak)}) {
    digits = 10 * digits + fact;
  }
  env->DeleteGlobalRef(global);
  env->DeleteWeakGlobalRef(weak);
  return digits;
}

JNIEXPORT jboolean Java_Main_letsGoOf(JNIEnv* env, jclass main, jobject argument) {
  jweak watched = env->NewWeakGlobalRef(argument);
  env->DeleteLocalRef(argument);
  collect(env, main);
  return env->IsSameObject(watched, nullptr);
}

// The text, there and back in each encoding.
JNIEXPORT jobject Java_Main_copies(JNIEnv* env, jclass /*main*/, jstring text) {
  jsize length = env->GetStringLength(text);
  std::vector<jchar> utf16(length);
  env->GetStringRegion(text, 0, length, utf16.data());
  std::string part(env->GetStringUTFLength(text), '\0');
  env->GetStringUTFRegion(text, 1, length - 1, part.data());
  const char* utf8 = env->GetStringUTFChars(text, nullptr);
  jobject result =
      array_of(env, "java/lang/Object",
               {env->NewString(utf16.data(), length), env->NewStringUTF(part.c_str()), env->NewStringUTF(utf8)});
  env->ReleaseStringUTFChars(text, utf8);
  return result;
}

JNIEXPORT void Java_Main_fail(JNIEnv* env, jclass main, jint how) {
  std::array<jint, 2> buffer{};
  switch (how) {
    case 0: env->ThrowNew(env->FindClass("java/io/IOException"), "checked é"); break;
    case 1: env->FindClass("no/Such"); break;
    case 2: env->GetMethodID(main, "absent", "()V"); break;
    case 3: env->GetIntArrayRegion(env->NewIntArray(3), 2, 2, buffer.data()); break;
    case 4: env->AllocObject(env->FindClass("java/lang/Number")); break;
    case 5: env->NewIntArray(-1); break;
    default: {
      env->MonitorExit(main);
      jthrowable thrown = env->ExceptionOccurred();
      env->ExceptionClear();
      collect(env, main);
      if (env->ExceptionCheck() == JNI_FALSE) env->Throw(thrown);
      env->DeleteGlobalRef(nullptr);
    }
  }
}

JNIEXPORT jobject Java_Main_reflect(JNIEnv* env, jclass main, jobject method, jobject field) {
  jclass base = env->FindClass("Main$Base");
  return array_of(env, "java/lang/Object",
                  {env->ToReflectedMethod(base, env->FromReflectedMethod(method), JNI_FALSE),
                   env->ToReflectedField(base, env->FromReflectedField(field), JNI_FALSE),
                   env->GetModule(env->GetSuperclass(main))});
}

// They follow GetModule, and this jni.h may not declare them.
JNIEXPORT jlong Java_Main_additions(JNIEnv* env, jclass /*main*/, jobject thread, jstring text) {
  const auto* later = reinterpret_cast<void* const*>(&env->functions->GetModule) + 1;
  jlong answer = 0;
  if (env->GetVersion() >= 0x150000)
    answer += 1 + reinterpret_cast<jboolean (*)(JNIEnv*, jobject)>(later[0])(env, thread);
  if (env->GetVersion() >= 0x180000) answer += 10 * reinterpret_cast<jlong (*)(JNIEnv*, jstring)>(later[1])(env, text);
  return answer;
}

JNIEXPORT jobject Java_Main_buffer(JNIEnv* env, jclass /*main*/, jobject direct) {
  static char byte = 0;
  byte = static_cast<char>(static_cast<char*>(env->GetDirectBufferAddress(direct))[5] +
                           env->GetDirectBufferCapacity(direct));
  return env->NewDirectByteBuffer(&byte, 1);
}

JNIEXPORT jobject Java_Main_attach(JNIEnv* env, jclass /*main*/) {
  JavaVM* vm = nullptr;
  env->GetJavaVM(&vm);
  jobject name = nullptr;
  std::thread([&] {
    JNIEnv* own = nullptr;
    if (vm->GetEnv(reinterpret_cast<void**>(&own), JNI_VERSION_1_8) != JNI_EDETACHED) return;
    JavaVMAttachArgs arguments{JNI_VERSION_1_8, const_cast<char*>("visitor"), nullptr};
    vm->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&own), &arguments);
    jclass main = own->FindClass("Main");
    name = own->NewGlobalRef(own->CallStaticObjectMethod(main, own->GetStaticMethodID(main, "threadName", kNameType)));
    vm->DetachCurrentThread();
  }).join();
  return name;
}

JNIEXPORT jboolean Java_Main_locks(JNIEnv* env, jobject self, jobject other) {
  jclass thread = env->FindClass("java/lang/Thread");
  jmethodID holds = env->GetStaticMethodID(thread, "holdsLock", "(Ljava/lang/Object;)Z");
  env->MonitorEnter(other);
  int held = env->CallStaticBooleanMethod(thread, holds, self) + env->CallStaticBooleanMethod(thread, holds, other);
  env->MonitorExit(other);
  return held - env->CallStaticBooleanMethod(thread, holds, other) == 2 ? JNI_TRUE : JNI_FALSE;
}
}
