class Changed {
    int removedField, hiddenField, nowStaticField, nowFinalField;
    static int nowInstanceField;

    void removed(int count, String[] words) {}
    void hidden() {}
    void nowStatic() {}
    static void nowVirtual() {}
    void nowFinal() {}
}

interface Grown { static void call(Grown grown) {} }
class NowFinal {}
class NowSealed {}
