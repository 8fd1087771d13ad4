class Changed {
    private int hiddenField;
    static int nowStaticField;
    int nowInstanceField;
    final int nowFinalField = Integer.parseInt("1");

    private void hidden() {}
    static void nowStatic() {}
    void nowVirtual() {}
    final void nowFinal() {}
}

interface Grown {
    long added(double[] values);

    static void call(Grown grown) { grown.added(null); }
}

final class NowFinal {}
sealed class NowSealed {}
final class Permitted extends NowSealed {}
