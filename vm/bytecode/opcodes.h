// The one table of bytecodes (JVMS 6.5).
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace demi {

// What follows the opcode. The decoder relies on the order: unsigned numbers, signed ones, then the rare forms.
enum class OperandForm : uint8_t {
  kNone,
  kLocal,
  kPoolByte,
  kPool,
  kByte,
  kShort,
  kBranch,
  kIncrement,
  kElementType,
  kPoolCount,
  kPoolCountZero,
  kWideBranch,
  kSwitch,
  kWide,
};

// Where control goes, exceptions aside: on; to the target or on; to the target; to a case; to nothing that is named.
enum class Flow : uint8_t { kNext, kBranch, kJump, kSwitch, kExit };

// In the order of their numbers. A short or a wide form names its general opcode, and the operand that it implies. The
// last four rows are general opcodes that no class file holds.
// Stack effects list values from the deepest, by the letters of Type. A star depends on the operand. Small letters are
// single slots of any type, which the instruction rearranges.
// clang-format off
//  opcode           name               operands        general          implied, pops, pushes, flow
#define DEMI_OPCODES(X) \
  X(Nop,             "nop",             kNone,          Nop,              0, "",     "",       kNext) \
  X(AconstNull,      "aconst_null",     kNone,          AconstNull,       0, "",     "L",      kNext) \
  X(IconstM1,        "iconst_m1",       kNone,          Iconst,          -1, "",     "I",      kNext) \
  X(Iconst0,         "iconst_0",        kNone,          Iconst,           0, "",     "I",      kNext) \
  X(Iconst1,         "iconst_1",        kNone,          Iconst,           1, "",     "I",      kNext) \
  X(Iconst2,         "iconst_2",        kNone,          Iconst,           2, "",     "I",      kNext) \
  X(Iconst3,         "iconst_3",        kNone,          Iconst,           3, "",     "I",      kNext) \
  X(Iconst4,         "iconst_4",        kNone,          Iconst,           4, "",     "I",      kNext) \
  X(Iconst5,         "iconst_5",        kNone,          Iconst,           5, "",     "I",      kNext) \
  X(Lconst0,         "lconst_0",        kNone,          Lconst,           0, "",     "J",      kNext) \
  X(Lconst1,         "lconst_1",        kNone,          Lconst,           1, "",     "J",      kNext) \
  X(Fconst0,         "fconst_0",        kNone,          Fconst,           0, "",     "F",      kNext) \
  X(Fconst1,         "fconst_1",        kNone,          Fconst,           1, "",     "F",      kNext) \
  X(Fconst2,         "fconst_2",        kNone,          Fconst,           2, "",     "F",      kNext) \
  X(Dconst0,         "dconst_0",        kNone,          Dconst,           0, "",     "D",      kNext) \
  X(Dconst1,         "dconst_1",        kNone,          Dconst,           1, "",     "D",      kNext) \
  X(Bipush,          "bipush",          kByte,          Iconst,           0, "",     "I",      kNext) \
  X(Sipush,          "sipush",          kShort,         Iconst,           0, "",     "I",      kNext) \
  X(Ldc,             "ldc",             kPoolByte,      Ldc,              0, "",     "*",      kNext) \
  X(LdcW,            "ldc_w",           kPool,          Ldc,              0, "",     "*",      kNext) \
  X(Ldc2W,           "ldc2_w",          kPool,          Ldc,              0, "",     "*",      kNext) \
  X(Iload,           "iload",           kLocal,         Iload,            0, "",     "I",      kNext) \
  X(Lload,           "lload",           kLocal,         Lload,            0, "",     "J",      kNext) \
  X(Fload,           "fload",           kLocal,         Fload,            0, "",     "F",      kNext) \
  X(Dload,           "dload",           kLocal,         Dload,            0, "",     "D",      kNext) \
  X(Aload,           "aload",           kLocal,         Aload,            0, "",     "L",      kNext) \
  X(Iload0,          "iload_0",         kNone,          Iload,            0, "",     "I",      kNext) \
  X(Iload1,          "iload_1",         kNone,          Iload,            1, "",     "I",      kNext) \
  X(Iload2,          "iload_2",         kNone,          Iload,            2, "",     "I",      kNext) \
  X(Iload3,          "iload_3",         kNone,          Iload,            3, "",     "I",      kNext) \
  X(Lload0,          "lload_0",         kNone,          Lload,            0, "",     "J",      kNext) \
  X(Lload1,          "lload_1",         kNone,          Lload,            1, "",     "J",      kNext) \
  X(Lload2,          "lload_2",         kNone,          Lload,            2, "",     "J",      kNext) \
  X(Lload3,          "lload_3",         kNone,          Lload,            3, "",     "J",      kNext) \
  X(Fload0,          "fload_0",         kNone,          Fload,            0, "",     "F",      kNext) \
  X(Fload1,          "fload_1",         kNone,          Fload,            1, "",     "F",      kNext) \
  X(Fload2,          "fload_2",         kNone,          Fload,            2, "",     "F",      kNext) \
  X(Fload3,          "fload_3",         kNone,          Fload,            3, "",     "F",      kNext) \
  X(Dload0,          "dload_0",         kNone,          Dload,            0, "",     "D",      kNext) \
  X(Dload1,          "dload_1",         kNone,          Dload,            1, "",     "D",      kNext) \
  X(Dload2,          "dload_2",         kNone,          Dload,            2, "",     "D",      kNext) \
  X(Dload3,          "dload_3",         kNone,          Dload,            3, "",     "D",      kNext) \
  X(Aload0,          "aload_0",         kNone,          Aload,            0, "",     "L",      kNext) \
  X(Aload1,          "aload_1",         kNone,          Aload,            1, "",     "L",      kNext) \
  X(Aload2,          "aload_2",         kNone,          Aload,            2, "",     "L",      kNext) \
  X(Aload3,          "aload_3",         kNone,          Aload,            3, "",     "L",      kNext) \
  X(Iaload,          "iaload",          kNone,          Iaload,           0, "LI",   "I",      kNext) \
  X(Laload,          "laload",          kNone,          Laload,           0, "LI",   "J",      kNext) \
  X(Faload,          "faload",          kNone,          Faload,           0, "LI",   "F",      kNext) \
  X(Daload,          "daload",          kNone,          Daload,           0, "LI",   "D",      kNext) \
  X(Aaload,          "aaload",          kNone,          Aaload,           0, "LI",   "L",      kNext) \
  X(Baload,          "baload",          kNone,          Baload,           0, "LI",   "I",      kNext) \
  X(Caload,          "caload",          kNone,          Caload,           0, "LI",   "I",      kNext) \
  X(Saload,          "saload",          kNone,          Saload,           0, "LI",   "I",      kNext) \
  X(Istore,          "istore",          kLocal,         Istore,           0, "I",    "",       kNext) \
  X(Lstore,          "lstore",          kLocal,         Lstore,           0, "J",    "",       kNext) \
  X(Fstore,          "fstore",          kLocal,         Fstore,           0, "F",    "",       kNext) \
  X(Dstore,          "dstore",          kLocal,         Dstore,           0, "D",    "",       kNext) \
  X(Astore,          "astore",          kLocal,         Astore,           0, "L",    "",       kNext) \
  X(Istore0,         "istore_0",        kNone,          Istore,           0, "I",    "",       kNext) \
  X(Istore1,         "istore_1",        kNone,          Istore,           1, "I",    "",       kNext) \
  X(Istore2,         "istore_2",        kNone,          Istore,           2, "I",    "",       kNext) \
  X(Istore3,         "istore_3",        kNone,          Istore,           3, "I",    "",       kNext) \
  X(Lstore0,         "lstore_0",        kNone,          Lstore,           0, "J",    "",       kNext) \
  X(Lstore1,         "lstore_1",        kNone,          Lstore,           1, "J",    "",       kNext) \
  X(Lstore2,         "lstore_2",        kNone,          Lstore,           2, "J",    "",       kNext) \
  X(Lstore3,         "lstore_3",        kNone,          Lstore,           3, "J",    "",       kNext) \
  X(Fstore0,         "fstore_0",        kNone,          Fstore,           0, "F",    "",       kNext) \
  X(Fstore1,         "fstore_1",        kNone,          Fstore,           1, "F",    "",       kNext) \
  X(Fstore2,         "fstore_2",        kNone,          Fstore,           2, "F",    "",       kNext) \
  X(Fstore3,         "fstore_3",        kNone,          Fstore,           3, "F",    "",       kNext) \
  X(Dstore0,         "dstore_0",        kNone,          Dstore,           0, "D",    "",       kNext) \
  X(Dstore1,         "dstore_1",        kNone,          Dstore,           1, "D",    "",       kNext) \
  X(Dstore2,         "dstore_2",        kNone,          Dstore,           2, "D",    "",       kNext) \
  X(Dstore3,         "dstore_3",        kNone,          Dstore,           3, "D",    "",       kNext) \
  X(Astore0,         "astore_0",        kNone,          Astore,           0, "L",    "",       kNext) \
  X(Astore1,         "astore_1",        kNone,          Astore,           1, "L",    "",       kNext) \
  X(Astore2,         "astore_2",        kNone,          Astore,           2, "L",    "",       kNext) \
  X(Astore3,         "astore_3",        kNone,          Astore,           3, "L",    "",       kNext) \
  X(Iastore,         "iastore",         kNone,          Iastore,          0, "LII",  "",       kNext) \
  X(Lastore,         "lastore",         kNone,          Lastore,          0, "LIJ",  "",       kNext) \
  X(Fastore,         "fastore",         kNone,          Fastore,          0, "LIF",  "",       kNext) \
  X(Dastore,         "dastore",         kNone,          Dastore,          0, "LID",  "",       kNext) \
  X(Aastore,         "aastore",         kNone,          Aastore,          0, "LIL",  "",       kNext) \
  X(Bastore,         "bastore",         kNone,          Bastore,          0, "LII",  "",       kNext) \
  X(Castore,         "castore",         kNone,          Castore,          0, "LII",  "",       kNext) \
  X(Sastore,         "sastore",         kNone,          Sastore,          0, "LII",  "",       kNext) \
  X(Pop,             "pop",             kNone,          Pop,              0, "a",    "",       kNext) \
  X(Pop2,            "pop2",            kNone,          Pop2,             0, "ab",   "",       kNext) \
  X(Dup,             "dup",             kNone,          Dup,              0, "a",    "aa",     kNext) \
  X(DupX1,           "dup_x1",          kNone,          DupX1,            0, "ab",   "bab",    kNext) \
  X(DupX2,           "dup_x2",          kNone,          DupX2,            0, "abc",  "cabc",   kNext) \
  X(Dup2,            "dup2",            kNone,          Dup2,             0, "ab",   "abab",   kNext) \
  X(Dup2X1,          "dup2_x1",         kNone,          Dup2X1,           0, "abc",  "bcabc",  kNext) \
  X(Dup2X2,          "dup2_x2",         kNone,          Dup2X2,           0, "abcd", "cdabcd", kNext) \
  X(Swap,            "swap",            kNone,          Swap,             0, "ab",   "ba",     kNext) \
  X(Iadd,            "iadd",            kNone,          Iadd,             0, "II",   "I",      kNext) \
  X(Ladd,            "ladd",            kNone,          Ladd,             0, "JJ",   "J",      kNext) \
  X(Fadd,            "fadd",            kNone,          Fadd,             0, "FF",   "F",      kNext) \
  X(Dadd,            "dadd",            kNone,          Dadd,             0, "DD",   "D",      kNext) \
  X(Isub,            "isub",            kNone,          Isub,             0, "II",   "I",      kNext) \
  X(Lsub,            "lsub",            kNone,          Lsub,             0, "JJ",   "J",      kNext) \
  X(Fsub,            "fsub",            kNone,          Fsub,             0, "FF",   "F",      kNext) \
  X(Dsub,            "dsub",            kNone,          Dsub,             0, "DD",   "D",      kNext) \
  X(Imul,            "imul",            kNone,          Imul,             0, "II",   "I",      kNext) \
  X(Lmul,            "lmul",            kNone,          Lmul,             0, "JJ",   "J",      kNext) \
  X(Fmul,            "fmul",            kNone,          Fmul,             0, "FF",   "F",      kNext) \
  X(Dmul,            "dmul",            kNone,          Dmul,             0, "DD",   "D",      kNext) \
  X(Idiv,            "idiv",            kNone,          Idiv,             0, "II",   "I",      kNext) \
  X(Ldiv,            "ldiv",            kNone,          Ldiv,             0, "JJ",   "J",      kNext) \
  X(Fdiv,            "fdiv",            kNone,          Fdiv,             0, "FF",   "F",      kNext) \
  X(Ddiv,            "ddiv",            kNone,          Ddiv,             0, "DD",   "D",      kNext) \
  X(Irem,            "irem",            kNone,          Irem,             0, "II",   "I",      kNext) \
  X(Lrem,            "lrem",            kNone,          Lrem,             0, "JJ",   "J",      kNext) \
  X(Frem,            "frem",            kNone,          Frem,             0, "FF",   "F",      kNext) \
  X(Drem,            "drem",            kNone,          Drem,             0, "DD",   "D",      kNext) \
  X(Ineg,            "ineg",            kNone,          Ineg,             0, "I",    "I",      kNext) \
  X(Lneg,            "lneg",            kNone,          Lneg,             0, "J",    "J",      kNext) \
  X(Fneg,            "fneg",            kNone,          Fneg,             0, "F",    "F",      kNext) \
  X(Dneg,            "dneg",            kNone,          Dneg,             0, "D",    "D",      kNext) \
  X(Ishl,            "ishl",            kNone,          Ishl,             0, "II",   "I",      kNext) \
  X(Lshl,            "lshl",            kNone,          Lshl,             0, "JI",   "J",      kNext) \
  X(Ishr,            "ishr",            kNone,          Ishr,             0, "II",   "I",      kNext) \
  X(Lshr,            "lshr",            kNone,          Lshr,             0, "JI",   "J",      kNext) \
  X(Iushr,           "iushr",           kNone,          Iushr,            0, "II",   "I",      kNext) \
  X(Lushr,           "lushr",           kNone,          Lushr,            0, "JI",   "J",      kNext) \
  X(Iand,            "iand",            kNone,          Iand,             0, "II",   "I",      kNext) \
  X(Land,            "land",            kNone,          Land,             0, "JJ",   "J",      kNext) \
  X(Ior,             "ior",             kNone,          Ior,              0, "II",   "I",      kNext) \
  X(Lor,             "lor",             kNone,          Lor,              0, "JJ",   "J",      kNext) \
  X(Ixor,            "ixor",            kNone,          Ixor,             0, "II",   "I",      kNext) \
  X(Lxor,            "lxor",            kNone,          Lxor,             0, "JJ",   "J",      kNext) \
  X(Iinc,            "iinc",            kIncrement,     Iinc,             0, "",     "",       kNext) \
  X(I2l,             "i2l",             kNone,          I2l,              0, "I",    "J",      kNext) \
  X(I2f,             "i2f",             kNone,          I2f,              0, "I",    "F",      kNext) \
  X(I2d,             "i2d",             kNone,          I2d,              0, "I",    "D",      kNext) \
  X(L2i,             "l2i",             kNone,          L2i,              0, "J",    "I",      kNext) \
  X(L2f,             "l2f",             kNone,          L2f,              0, "J",    "F",      kNext) \
  X(L2d,             "l2d",             kNone,          L2d,              0, "J",    "D",      kNext) \
  X(F2i,             "f2i",             kNone,          F2i,              0, "F",    "I",      kNext) \
  X(F2l,             "f2l",             kNone,          F2l,              0, "F",    "J",      kNext) \
  X(F2d,             "f2d",             kNone,          F2d,              0, "F",    "D",      kNext) \
  X(D2i,             "d2i",             kNone,          D2i,              0, "D",    "I",      kNext) \
  X(D2l,             "d2l",             kNone,          D2l,              0, "D",    "J",      kNext) \
  X(D2f,             "d2f",             kNone,          D2f,              0, "D",    "F",      kNext) \
  X(I2b,             "i2b",             kNone,          I2b,              0, "I",    "I",      kNext) \
  X(I2c,             "i2c",             kNone,          I2c,              0, "I",    "I",      kNext) \
  X(I2s,             "i2s",             kNone,          I2s,              0, "I",    "I",      kNext) \
  X(Lcmp,            "lcmp",            kNone,          Lcmp,             0, "JJ",   "I",      kNext) \
  X(Fcmpl,           "fcmpl",           kNone,          Fcmpl,            0, "FF",   "I",      kNext) \
  X(Fcmpg,           "fcmpg",           kNone,          Fcmpg,            0, "FF",   "I",      kNext) \
  X(Dcmpl,           "dcmpl",           kNone,          Dcmpl,            0, "DD",   "I",      kNext) \
  X(Dcmpg,           "dcmpg",           kNone,          Dcmpg,            0, "DD",   "I",      kNext) \
  X(Ifeq,            "ifeq",            kBranch,        Ifeq,             0, "I",    "",       kBranch) \
  X(Ifne,            "ifne",            kBranch,        Ifne,             0, "I",    "",       kBranch) \
  X(Iflt,            "iflt",            kBranch,        Iflt,             0, "I",    "",       kBranch) \
  X(Ifge,            "ifge",            kBranch,        Ifge,             0, "I",    "",       kBranch) \
  X(Ifgt,            "ifgt",            kBranch,        Ifgt,             0, "I",    "",       kBranch) \
  X(Ifle,            "ifle",            kBranch,        Ifle,             0, "I",    "",       kBranch) \
  X(IfIcmpeq,        "if_icmpeq",       kBranch,        IfIcmpeq,         0, "II",   "",       kBranch) \
  X(IfIcmpne,        "if_icmpne",       kBranch,        IfIcmpne,         0, "II",   "",       kBranch) \
  X(IfIcmplt,        "if_icmplt",       kBranch,        IfIcmplt,         0, "II",   "",       kBranch) \
  X(IfIcmpge,        "if_icmpge",       kBranch,        IfIcmpge,         0, "II",   "",       kBranch) \
  X(IfIcmpgt,        "if_icmpgt",       kBranch,        IfIcmpgt,         0, "II",   "",       kBranch) \
  X(IfIcmple,        "if_icmple",       kBranch,        IfIcmple,         0, "II",   "",       kBranch) \
  X(IfAcmpeq,        "if_acmpeq",       kBranch,        IfAcmpeq,         0, "LL",   "",       kBranch) \
  X(IfAcmpne,        "if_acmpne",       kBranch,        IfAcmpne,         0, "LL",   "",       kBranch) \
  X(Goto,            "goto",            kBranch,        Goto,             0, "",     "",       kJump) \
  X(Jsr,             "jsr",             kBranch,        Jsr,              0, "",     "L",      kBranch) \
  X(Ret,             "ret",             kLocal,         Ret,              0, "",     "",       kExit) \
  X(Tableswitch,     "tableswitch",     kSwitch,        Tableswitch,      0, "I",    "",       kSwitch) \
  X(Lookupswitch,    "lookupswitch",    kSwitch,        Lookupswitch,     0, "I",    "",       kSwitch) \
  X(Ireturn,         "ireturn",         kNone,          Ireturn,          0, "I",    "",       kExit) \
  X(Lreturn,         "lreturn",         kNone,          Lreturn,          0, "J",    "",       kExit) \
  X(Freturn,         "freturn",         kNone,          Freturn,          0, "F",    "",       kExit) \
  X(Dreturn,         "dreturn",         kNone,          Dreturn,          0, "D",    "",       kExit) \
  X(Areturn,         "areturn",         kNone,          Areturn,          0, "L",    "",       kExit) \
  X(Return,          "return",          kNone,          Return,           0, "",     "",       kExit) \
  X(Getstatic,       "getstatic",       kPool,          Getstatic,        0, "",     "*",      kNext) \
  X(Putstatic,       "putstatic",       kPool,          Putstatic,        0, "*",    "",       kNext) \
  X(Getfield,        "getfield",        kPool,          Getfield,         0, "L",    "*",      kNext) \
  X(Putfield,        "putfield",        kPool,          Putfield,         0, "L*",   "",       kNext) \
  X(Invokevirtual,   "invokevirtual",   kPool,          Invokevirtual,    0, "L*",   "*",      kNext) \
  X(Invokespecial,   "invokespecial",   kPool,          Invokespecial,    0, "L*",   "*",      kNext) \
  X(Invokestatic,    "invokestatic",    kPool,          Invokestatic,     0, "*",    "*",      kNext) \
  X(Invokeinterface, "invokeinterface", kPoolCountZero, Invokeinterface,  0, "L*",   "*",      kNext) \
  X(Invokedynamic,   "invokedynamic",   kPoolCountZero, Invokedynamic,    0, "*",    "*",      kNext) \
  X(New,             "new",             kPool,          New,              0, "",     "L",      kNext) \
  X(Newarray,        "newarray",        kElementType,   Newarray,         0, "I",    "L",      kNext) \
  X(Anewarray,       "anewarray",       kPool,          Anewarray,        0, "I",    "L",      kNext) \
  X(Arraylength,     "arraylength",     kNone,          Arraylength,      0, "L",    "I",      kNext) \
  X(Athrow,          "athrow",          kNone,          Athrow,           0, "L",    "",       kExit) \
  X(Checkcast,       "checkcast",       kPool,          Checkcast,        0, "L",    "L",      kNext) \
  X(Instanceof,      "instanceof",      kPool,          Instanceof,       0, "L",    "I",      kNext) \
  X(Monitorenter,    "monitorenter",    kNone,          Monitorenter,     0, "L",    "",       kNext) \
  X(Monitorexit,     "monitorexit",     kNone,          Monitorexit,      0, "L",    "",       kNext) \
  X(Wide,            "wide",            kWide,          Wide,             0, "",     "",       kNext) \
  X(Multianewarray,  "multianewarray",  kPoolCount,     Multianewarray,   0, "*",    "L",      kNext) \
  X(Ifnull,          "ifnull",          kBranch,        Ifnull,           0, "L",    "",       kBranch) \
  X(Ifnonnull,       "ifnonnull",       kBranch,        Ifnonnull,        0, "L",    "",       kBranch) \
  X(GotoW,           "goto_w",          kWideBranch,    Goto,             0, "",     "",       kJump) \
  X(JsrW,            "jsr_w",           kWideBranch,    Jsr,              0, "",     "L",      kBranch) \
  X(Iconst,          "iconst",          kNone,          Iconst,           0, "",     "I",      kNext) \
  X(Lconst,          "lconst",          kNone,          Lconst,           0, "",     "J",      kNext) \
  X(Fconst,          "fconst",          kNone,          Fconst,           0, "",     "F",      kNext) \
  X(Dconst,          "dconst",          kNone,          Dconst,           0, "",     "D",      kNext)
// clang-format on

#define DEMI_OPCODE_ENUM(opcode, ...) k##opcode,
enum class Opcode : uint8_t { DEMI_OPCODES(DEMI_OPCODE_ENUM) };
#undef DEMI_OPCODE_ENUM

inline constexpr Opcode kLastRealOpcode = Opcode::kJsrW;
static_assert(static_cast<int>(kLastRealOpcode) == 201);

// In bytes, with the opcode. Zero for the switches and `wide`, whose lengths vary.
constexpr uint8_t length_of(OperandForm form) {
  constexpr std::array<uint8_t, 14> kLengths{1, 2, 2, 3, 2, 3, 3, 3, 2, 4, 5, 5, 0, 0};
  return kLengths[static_cast<size_t>(form)];
}

struct OpcodeInfo {
  OperandForm form;
  uint8_t length;
  Opcode general;
  int8_t implied;
  Flow flow;
  std::string_view pops;
  std::string_view pushes;
  std::string_view name;
};

#define DEMI_OPCODE_INFO(opcode, name, form, general, implied, pops, pushes, flow) \
  OpcodeInfo{                                                                      \
      OperandForm::form, length_of(OperandForm::form), Opcode::k##general, implied, Flow::flow, pops, pushes, name},
inline constexpr std::array<OpcodeInfo, static_cast<size_t>(Opcode::kDconst) + 1> kOpcodes{
    DEMI_OPCODES(DEMI_OPCODE_INFO)};
#undef DEMI_OPCODE_INFO

constexpr const OpcodeInfo& info(Opcode opcode) { return kOpcodes[static_cast<size_t>(opcode)]; }

// These take general opcodes.
constexpr bool is_between(Opcode opcode, Opcode first, Opcode last) { return opcode >= first && opcode <= last; }
constexpr int distance(Opcode first, Opcode opcode) { return static_cast<int>(opcode) - static_cast<int>(first); }
constexpr bool is_load(Opcode opcode) { return is_between(opcode, Opcode::kIload, Opcode::kAload); }
constexpr bool is_store(Opcode opcode) { return is_between(opcode, Opcode::kIstore, Opcode::kAstore); }
constexpr bool is_array_load(Opcode opcode) { return is_between(opcode, Opcode::kIaload, Opcode::kSaload); }
constexpr bool is_array_store(Opcode opcode) { return is_between(opcode, Opcode::kIastore, Opcode::kSastore); }
constexpr bool is_shuffle(Opcode opcode) { return is_between(opcode, Opcode::kPop, Opcode::kSwap); }
constexpr bool is_conditional(Opcode opcode) { return info(opcode).flow == Flow::kBranch && opcode != Opcode::kJsr; }
constexpr bool is_return(Opcode opcode) { return is_between(opcode, Opcode::kIreturn, Opcode::kReturn); }
constexpr bool is_monitor_access(Opcode opcode) {
  return is_between(opcode, Opcode::kMonitorenter, Opcode::kMonitorexit);
}
constexpr bool is_field_access(Opcode opcode) { return is_between(opcode, Opcode::kGetstatic, Opcode::kPutfield); }
constexpr bool is_invoke(Opcode opcode) { return is_between(opcode, Opcode::kInvokevirtual, Opcode::kInvokedynamic); }

}  // namespace demi
