import java.lang.invoke.*;
import java.lang.management.*;
import java.util.*;

/** The Metaspace pool remembers how full it was before classes were unloaded, until its peak is reset. */
public class MetaspacePeakOutlastsClasses {
    static class Guest {}

    public static void main(String[] args) throws Exception {
        MemoryPoolMXBean pool = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(each -> each.getName().equals("Metaspace")).findAny().orElseThrow();
        byte[] bytes = Guest.class.getResourceAsStream("MetaspacePeakOutlastsClasses$Guest.class").readAllBytes();
        List<Class<?>> guests = new ArrayList<>();
        for (int i = 0; i < 3_000; i++) guests.add(MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass());
        long full = pool.getUsage().getUsed();
        guests.clear();
        System.gc();
        System.gc();
        long emptied = pool.getUsage().getUsed();
        long peak = pool.getPeakUsage().getUsed();
        pool.resetPeakUsage();
        long peakAfterReset = pool.getPeakUsage().getUsed();
        System.out.println("use fell: " + (emptied < full));
        System.out.println("peak stayed: " + (peak >= full));
        System.out.println("peak was reset: " + (emptied <= peakAfterReset && peakAfterReset < full));
    }
}
