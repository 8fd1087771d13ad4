import static java.nio.charset.StandardCharsets.*;

import java.io.*;
import java.lang.annotation.*;
import java.lang.invoke.*;
import java.lang.ref.*;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.math.*;
import java.net.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.security.*;
import java.text.*;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.function.*;
import java.util.regex.*;
import java.util.stream.*;
import java.util.zip.*;
import javax.crypto.*;
import javax.crypto.spec.*;

/**
 * Small things that ordinary programs do. An idiom is a public static method without parameters, which takes about a
 * millisecond or a few, and returns the same checksum at every call. Costly fixtures are made when first used.
 */
public class Idioms {
    private static final int[] NUMBERS = new Random(11).ints(1 << 14, 0, 1_000_000).toArray();
    private static final byte[] NOISE = new byte[1 << 16];
    private static final String[] NAMES = new String[1024];
    private static final String PROSE;
    private static final String GREEK;

    /** What is stored here cannot be optimized away. */
    private static Object kept;

    static {
        Random random = new Random(12);
        random.nextBytes(NOISE);
        for (int i = 0; i < NAMES.length; i++) {
            char[] letters = new char[3 + random.nextInt(12)];
            for (int at = 0; at < letters.length; at++) letters[at] = (char) ('a' + random.nextInt(26));
            if (i % 4 == 0) letters[0] -= 'a' - 'A';
            NAMES[i] = new String(letters);
        }
        PROSE = String.join(" ", NAMES);
        GREEK = PROSE.replace('a', 'α').replace('e', 'ε');
    }

    private static int number(int i) { return NUMBERS[i & (NUMBERS.length - 1)]; }

    private static String name(int i) { return NAMES[i & (NAMES.length - 1)]; }

    private static <T> T make(Callable<T> maker) {
        try {
            return maker.call();
        } catch (Exception error) {
            throw new IllegalStateException(error);
        }
    }

    /** Runs one task in a new thread and the other in this one. */
    private static long together(Callable<?> other, Callable<Long> own) throws Exception {
        FutureTask<?> task = new FutureTask<>(other);
        new Thread(task).start();
        long result = own.call();
        task.get();
        return result;
    }

    // The language

    private static final String[] VERBS = {"GET", "PUT", "POST", "HEAD", "DELETE", "PATCH", "TRACE", "BREW"};

    public static long stringSwitch() {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) {
            sum += switch (VERBS[number(i >> 3) & 7]) {
                case "GET" -> 1;
                case "PUT", "PATCH" -> 2;
                case "POST" -> 3;
                case "HEAD" -> 4;
                case "DELETE" -> 5;
                default -> 6;
            };
        }
        return sum;
    }

    private enum Suit { CLUBS, DIAMONDS, HEARTS, SPADES, STARS, MOONS }

    public static long enumSwitch() {
        Suit[] suits = Suit.values();
        long sum = 0;
        for (int i = 0; i < 600_000; i++) {
            switch (suits[i % 6]) {
                case CLUBS -> sum += i;
                case DIAMONDS -> sum ^= 5;
                case HEARTS -> sum -= 3;
                case SPADES -> sum *= 3;
                default -> sum++;
            }
        }
        return sum;
    }

    public static long enumValues() {
        long sum = 0;
        for (int i = 0; i < 200_000; i++) {
            for (Suit suit : Suit.values()) sum += suit.ordinal() ^ i;
        }
        return sum;
    }

    public static long enumByName() {
        Suit[] suits = Suit.values();
        long sum = 0;
        for (int i = 0; i < 200_000; i++) sum += Suit.valueOf(suits[i % 6].name()).compareTo(Suit.HEARTS);
        return sum;
    }

    public static long newMatrices() {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            double[][] matrix = new double[4][4];
            int[][][] cube = new int[2][2][1 + (i & 3)];
            kept = matrix;
            kept = cube;
            sum += matrix[i & 3].length + cube[1][1].length;
        }
        return sum;
    }

    public static long gridNeighbours() {
        int[][] grid = new int[128][128];
        for (int i = 0; i < NUMBERS.length; i++) grid[i >> 7][i & 127] = NUMBERS[i];
        for (int round = 0; round < 40; round++) {
            for (int y = 1; y < 127; y++) {
                for (int x = 1; x < 127; x++) {
                    grid[y][x] = (grid[y - 1][x] + grid[y + 1][x] + grid[y][x - 1] + grid[y][x + 1]) / 4;
                }
            }
        }
        return grid[64][64];
    }

    private static class Settings implements Cloneable {
        int width = 3;
        long stamp;
        String title = "title";
        double scale = 1.5;

        @Override public Settings clone() {
            try {
                return (Settings) super.clone();
            } catch (CloneNotSupportedException error) {
                throw new AssertionError(error);
            }
        }
    }

    private static final class WideSettings extends Settings {
        int margin;
    }

    public static long cloneObjects() {
        Settings[] originals = {new Settings(), new Settings(), new WideSettings()};
        long sum = 0;
        for (int i = 0; i < 200_000; i++) {
            Settings copy = originals[i % 3].clone();
            kept = copy;
            sum += copy.width;
        }
        return sum;
    }

    public static long copySmallArrays() {
        int[] numbers = Arrays.copyOf(NUMBERS, 6);
        String[] names = Arrays.copyOf(NAMES, 5);
        long sum = 0;
        for (int i = 0; i < 50_000; i++) {
            kept = numbers.clone();
            kept = names.clone();
            kept = Arrays.copyOf(names, 8);
            kept = Arrays.copyOfRange(NOISE, i & 255, (i & 255) + 20);
            sum += ((byte[]) kept)[3];
        }
        return sum;
    }

    public static long shiftReferences() {
        List<String> list = new ArrayList<>(Arrays.asList(NAMES).subList(0, 60));
        for (int i = 0; i < 100_000; i++) list.add(i % 50, list.remove(i & 15));
        return list.hashCode();
    }

    public static long typedToArray() {
        List<String> list = new ArrayList<>(Arrays.asList(NAMES).subList(0, 24));
        long sum = 0;
        for (int i = 0; i < 50_000; i++) sum += list.toArray(new String[0])[i & 15].length();
        return sum;
    }

    public static long fillArrays() {
        byte[] bytes = new byte[100];
        long[] longs = new long[500];
        Object[] objects = new Object[100];
        for (int i = 0; i < 10_000; i++) {
            Arrays.fill(bytes, (byte) i);
            Arrays.fill(longs, i);
            Arrays.fill(objects, name(i));
        }
        return bytes[7] + longs[9] + objects[5].hashCode();
    }

    private static final Object[] THINGS = {
        "text", 1, 2L, 3.0, new int[1], new ArrayList<>(), new HashMap<>(), new StringBuilder(), new TreeSet<>(), 'c'};

    public static long instanceofChain() {
        long sum = 0;
        for (int i = 0; i < 500_000; i++) {
            Object thing = THINGS[i % THINGS.length];
            if (thing instanceof Map<?, ?> map) sum += map.size();
            else if (thing instanceof RandomAccess) sum += 2;
            else if (thing instanceof Iterable) sum += 3;
            else if (thing instanceof CharSequence text) sum += text.length();
            else if (thing instanceof Number value) sum += value.intValue();
            else if (thing instanceof Object[]) sum += 5;
        }
        return sum;
    }

    private static int largest(int... values) {
        int best = 0;
        for (int value : values) best = Math.max(best, value);
        return best;
    }

    public static long varargs() {
        long sum = 0;
        for (int i = 0; i < 200_000; i++) sum += largest(i, number(i), 7) + Objects.hash(name(i), i, Boolean.TRUE);
        return sum;
    }

    private record Key(int id, String name, double weight) {}

    public static long recordKeys() {
        Map<Key, Integer> counts = new HashMap<>();
        for (int i = 0; i < 100_000; i++) counts.merge(new Key(i & 255, name(i), 0.5), 1, Integer::sum);
        return counts.size();
    }

    public static long recordText() {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += new Key(i, name(i), 2).toString().length();
        return sum;
    }

    private static int depthOf(int n) { return n == 0 ? 0 : 1 + depthOf(n - 1); }

    public static long deepRecursion() {
        long sum = 0;
        for (int i = 0; i < 200; i++) sum += depthOf(3000 + i);
        return sum;
    }

    private static final class Scope implements AutoCloseable {
        static int open;

        Scope() { open++; }

        @Override public void close() { open--; }
    }

    public static long tryWithResources() {
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) {
            try (Scope outer = new Scope(); Scope inner = new Scope()) {
                if (number(i) == 0) continue;
                sum += Scope.open;
            } finally {
                sum ^= i;
            }
        }
        return sum;
    }

    private static final class Primes {
        static final long SUM = sum();

        static boolean isPrime(int n) {
            for (int divisor = 2; divisor * divisor <= n; divisor++) {
                if (n % divisor == 0) return false;
            }
            return true;
        }

        static long sum() {
            long sum = 0;
            for (int n = 2; n < 30_000; n++) sum += isPrime(n) ? n : 0;
            return sum;
        }
    }

    /** The code becomes hot while its class is being initialized. */
    public static long hotInInitializer() { return Primes.SUM + Primes.sum(); }

    private static final IntUnaryOperator[] STEPS = {
        x -> x + 1, x -> x * 3, x -> x ^ 9, x -> x - 7, x -> x >> 1, x -> x << 2, x -> ~x, x -> -x, x -> x | 4,
        x -> x & ~2, x -> x + 11, x -> x * 5, x -> x ^ 77, x -> x >>> 1, Math::abs, Integer::reverseBytes};

    public static long manyImplementers() {
        int value = 1;
        for (int i = 0; i < 300_000; i++) value = STEPS[number(i) & 15].applyAsInt(value) + i;
        return value;
    }

    public static long composedFunctions() {
        Function<Integer, Integer> chain = Function.identity();
        for (int i = 0; i < 8; i++) {
            int step = i;
            chain = chain.andThen(x -> (x + step) & 127);
        }
        long sum = 0;
        for (int i = 0; i < 50_000; i++) sum += chain.apply(i & 127);
        return sum;
    }

    public static long objectMethods() {
        Object[] values = {"text", 1, 2L, 3.0, 'c', true, List.of(1), Optional.empty(), 4f, (short) 5};
        long sum = 0;
        for (int i = 0; i < 200_000; i++) {
            Object value = values[i % values.length];
            sum += value.hashCode() + (value.equals(values[i & 7]) ? 1 : 0);
        }
        return sum;
    }

    private static final class Tally {
        volatile int count;
    }

    public static long localVolatiles() {
        long sum = 0;
        for (int i = 0; i < 2_000_000; i++) {
            Tally tally = new Tally();
            tally.count += number(i);
            sum += new AtomicInteger(tally.count).get();
        }
        return sum;
    }

    // Numbers

    public static long collatz() {
        long steps = 0;
        for (int start = 1; start < 10_000; start++) {
            for (long n = start; n != 1; steps++) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
        }
        return steps;
    }

    public static long longDivision() {
        long sum = 0;
        for (int i = 1; i < 300_000; i++) {
            long value = i * 0x9E3779B97F4AL;
            sum += value / 1000 + value % 1_000_000_007L + value / (number(i) + 1) + Math.floorMod(value, 86_400);
        }
        return sum;
    }

    public static long unsignedArithmetic() {
        long sum = 0;
        for (int i = 1; i < 200_000; i++) {
            long value = i * 0x9E3779B97F4A7C15L;
            sum += Long.remainderUnsigned(value, i) + Integer.divideUnsigned((int) value, 10);
            sum += Long.compareUnsigned(value, sum) + Math.multiplyHigh(value, sum);
        }
        return sum;
    }

    public static long exactArithmetic() {
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) {
            sum = Math.addExact(sum, Math.multiplyExact((long) number(i), Math.subtractExact(i, 5)));
            sum -= Math.toIntExact(sum >> 40);
        }
        return sum;
    }

    public static long bitTwiddling() {
        long sum = 0;
        for (int i = 1; i < 500_000; i++) {
            long bits = Long.rotateLeft(i * 0x9E3779B97F4A7C15L, i);
            sum += Long.bitCount(bits) + Long.numberOfLeadingZeros(bits) + Integer.numberOfTrailingZeros(i);
            sum += Integer.highestOneBit(i) + Integer.reverse(i) + Long.reverseBytes(bits) + Long.signum(bits);
        }
        return sum;
    }

    public static long clampFloats() {
        double sum = 0;
        for (int i = 0; i < 500_000; i++) {
            float value = number(i) * 1e-3f - 500;
            sum += Math.max(-100f, Math.min(100f, value)) + Math.signum(value) + Math.copySign(2.0, value);
        }
        return (long) sum;
    }

    public static long floatBits() {
        long sum = 0;
        for (int i = 0; i < 500_000; i++) {
            double value = number(i) / 3.0;
            sum += Double.hashCode(value) + Float.floatToIntBits((float) value) + Double.compare(value, 1e9);
            if (Double.isFinite(value)) sum += (int) value;
        }
        return sum;
    }

    public static long geometry() {
        double sum = 0;
        for (int i = 1; i < 20_000; i++) {
            sum += Math.atan2(i, 700) + Math.hypot(i, 3) + Math.cbrt(i) + Math.tanh(i * 1e-4) + Math.log10(i);
        }
        return (long) sum;
    }

    public static long money() {
        BigDecimal total = BigDecimal.ZERO;
        BigDecimal rate = new BigDecimal("1.0725");
        for (int i = 0; i < 50_000; i++) {
            total = total.add(BigDecimal.valueOf(number(i), 2).multiply(rate).setScale(2, RoundingMode.HALF_EVEN));
        }
        return total.longValue();
    }

    public static long decimalDivision() {
        BigDecimal total = BigDecimal.ONE;
        for (int i = 1; i < 4000; i++) total = total.add(total.divide(BigDecimal.valueOf(i), MathContext.DECIMAL128));
        return total.longValue();
    }

    public static long factorialDigits() {
        BigInteger product = BigInteger.ONE;
        for (int i = 2; i < 2500; i++) product = product.multiply(BigInteger.valueOf(i));
        return product.toString().hashCode() + product.shiftRight(9001).gcd(product.shiftRight(20_003)).bitLength();
    }

    public static long randomNumbers() {
        Random random = new Random(1);
        double sum = 0;
        for (int i = 0; i < 50_000; i++) sum += random.nextInt(1000) + random.nextDouble() + random.nextGaussian();
        return (long) sum;
    }

    public static long unsharedRandom() {
        SplittableRandom random = new SplittableRandom(1);
        long sum = 0;
        for (int i = 0; i < 300_000; i++) sum += random.nextInt(1000) + ThreadLocalRandom.current().nextInt(9) / 9;
        return sum;
    }

    public static long doublesAsText() {
        double sum = 0;
        for (int i = 0; i < 5000; i++) sum += Double.parseDouble(Double.toString(number(i) / 7.0));
        return (long) sum;
    }

    public static long longsAsText() {
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            sum += Long.parseLong(Long.toString(number(i) * 1_000_003L)) + Integer.toHexString(i).length();
        }
        return sum;
    }

    // Loops

    private static double[] samples(int count) { return Arrays.stream(NUMBERS, 0, count).mapToDouble(n -> n * 1e-6).toArray(); }

    private record Force(double x, double y) {
        static final Force NONE = new Force(0, 0);

        Force plus(Force other) { return new Force(x + other.x, y + other.y); }
    }

    public static long immutableSum() {
        Force sum = Force.NONE;
        for (int i = 0; i < 500_000; i++) sum = sum.plus(new Force(number(i), i));
        return (long) (sum.x + sum.y);
    }

    public static long smallTuples() {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) {
            int[] point = new int[3];
            for (int axis = 0; axis < 3; axis++) point[axis] = number(i + axis);
            for (int coordinate : point) sum += (long) coordinate * coordinate;
        }
        return sum;
    }

    public static long longIndexes() {
        long sum = 0;
        for (int round = 0; round < 200; round++) {
            for (long i = round; i < NUMBERS.length; i++) sum += NUMBERS[(int) i] ^ i;
        }
        return sum;
    }

    public static long blurWithEdges() {
        int[] blurred = new int[NUMBERS.length];
        for (int round = 0; round < 200; round++) {
            for (int i = 0; i < blurred.length; i++) {
                blurred[i] = ((i > 0 ? NUMBERS[i - 1] : round) + NUMBERS[i] + (i + 1 < blurred.length ? NUMBERS[i + 1] : round)) / 3;
            }
        }
        return Arrays.hashCode(blurred);
    }

    public static long runningAverage() {
        double[] values = samples(4096);
        for (int round = 0; round < 100; round++) {
            for (int i = 1; i < values.length; i++) values[i] = values[i - 1] * 0.25 + values[i] * 0.75;
        }
        return (long) (values[4000] * 1e9);
    }

    public static long productInPlace() {
        double[][] factor = new double[100][], product = new double[100][100];
        Arrays.setAll(factor, row -> samples(100 + row));
        for (int i = 0; i < 100; i++) {
            for (int j = 0; j < 100; j++) {
                for (int k = 0; k < 100; k++) product[i][j] += factor[i][k] * factor[k][j];
            }
        }
        return (long) (product[7][9] * 1e9);
    }

    public static long countBytes() {
        int[] counts = new int[256];
        for (int round = 0; round < 40; round++) {
            for (byte value : NOISE) counts[value & 255]++;
        }
        return Arrays.hashCode(counts);
    }

    public static long mixAudio() {
        short[] mixed = new short[NOISE.length];
        for (int gain = 0; gain < 40; gain++) {
            for (int i = mixed.length - 1; i >= 0; i--) mixed[i] = (short) Math.max(-32768, Math.min(32767, mixed[i] + NOISE[i] * gain));
        }
        return Arrays.hashCode(mixed);
    }

    public static long linearSearch() {
        long sum = 0;
        for (int round = 0; round < 400; round++) {
            int key = number(-round), at = 0;
            while (at < NUMBERS.length && NUMBERS[at] != key) at++;
            sum += at;
        }
        return sum;
    }

    // Text

    public static long classifyCharacters() {
        long sum = 0;
        for (int round = 0; round < 30; round++) {
            for (char c : (round % 3 == 0 ? GREEK : PROSE).toCharArray()) {
                if (Character.isLetterOrDigit(c)) sum += Character.toUpperCase(c);
                else if (Character.isWhitespace(c)) sum++;
            }
        }
        return sum;
    }

    public static long changeCase() {
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            String upper = name(i).toUpperCase(Locale.ROOT);
            sum += upper.toLowerCase(Locale.ROOT).length() + (upper.equalsIgnoreCase(name(i)) ? 1 : 0);
        }
        return sum;
    }

    public static long trimAndReplace() {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            String line = PROSE.substring(i & 4095, (i & 4095) + 40).strip();
            sum += line.replace(' ', '_').replace("a", "<a>").lastIndexOf('_');
            if (line.startsWith("ab") || line.endsWith("s") || line.contains("the")) sum++;
        }
        return sum;
    }

    public static long wideText() {
        long sum = 0;
        for (int i = 0; i < 10_000; i++) {
            String line = GREEK.substring(i & 4095, (i & 4095) + 100);
            sum += line.hashCode() + line.indexOf('ω') + line.indexOf("εα") + line.compareTo(GREEK);
        }
        return sum;
    }

    public static long compareNames() {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) sum += name(i).compareTo(name(i + 7));
        return sum;
    }

    public static long codePoints() {
        long sum = 0;
        for (int i = 0; i < 30; i++) {
            sum += GREEK.codePoints().filter(Character::isLowerCase).count() + PROSE.chars().sum();
        }
        return sum;
    }

    public static long joinAndRepeat() {
        List<String> parts = Arrays.asList(NAMES).subList(0, 8);
        long sum = 0;
        for (int i = 0; i < 10_000; i++) {
            sum += String.join(", ", parts).length() + "-=".repeat(i & 15).length() + parts.toString().length();
        }
        return sum;
    }

    public static long editBuffer() {
        StringBuffer buffer = new StringBuffer(PROSE.substring(0, 80));
        for (int i = 0; i < 20_000; i++) {
            buffer.insert(i & 63, 'x').deleteCharAt(i % 70).setCharAt(i & 31, (char) ('a' + i % 26));
            if (i % 8 == 0) buffer.reverse();
        }
        return buffer.toString().hashCode();
    }

    private static final Pattern CAPITALIZED = Pattern.compile("\\b([A-Z])(\\w*?)(?:[aeiou]|ng)\\s+(\\w{3,6})\\b");

    public static long regexGroups() {
        long sum = 0;
        for (int i = 0; i < 10; i++) {
            for (Matcher found = CAPITALIZED.matcher(PROSE); found.find(); ) sum += found.group(3).length();
        }
        return sum;
    }

    public static long regexEachTime() {
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            sum += name(i).replaceAll("[aeiou]+", "*").length() + (name(i).matches("[a-m].*") ? 1 : 0);
        }
        return sum;
    }

    private static final String TABLE =
            IntStream.range(0, 2000).mapToObj(i -> number(i) + " " + name(i)).collect(Collectors.joining("\n"));

    public static long scanner() {
        long sum = 0;
        for (Scanner in = new Scanner(TABLE); in.hasNextInt(); ) sum += in.nextInt() + in.next().length();
        return sum;
    }

    public static long readLines() throws IOException {
        byte[] bytes = TABLE.getBytes(UTF_8);
        long sum = 0;
        for (int i = 0; i < 10; i++) {
            BufferedReader in = new BufferedReader(new InputStreamReader(new ByteArrayInputStream(bytes), UTF_8));
            for (String line; (line = in.readLine()) != null; ) sum += new StringTokenizer(line).nextToken().length();
        }
        return sum;
    }

    public static long printLines() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        PrintStream out = new PrintStream(bytes, false, UTF_8);
        for (int i = 0; i < 10_000; i++) {
            out.print(i);
            out.println(name(i));
        }
        return bytes.size();
    }

    public static long charsets() {
        long sum = 0;
        for (int i = 0; i < 20; i++) {
            sum += new String(GREEK.getBytes(UTF_16LE), UTF_16LE).length() + PROSE.getBytes(US_ASCII).length;
            sum += UTF_8.decode(UTF_8.encode(GREEK)).length() + ISO_8859_1.decode(ISO_8859_1.encode(PROSE)).length();
        }
        return sum;
    }

    public static long uuids() {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += UUID.fromString(new UUID(i * 977L, number(i)).toString()).hashCode();
        return sum;
    }

    public static long uris() {
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            String query = URLEncoder.encode(name(i) + " & é", UTF_8);
            sum += URI.create("file:/a/../" + name(i) + "?q=" + query).normalize().getQuery().length();
        }
        return sum;
    }

    public static long textFormats() {
        DecimalFormat decimal = new DecimalFormat("#,##0.00", DecimalFormatSymbols.getInstance(Locale.ROOT));
        SimpleDateFormat date = new SimpleDateFormat("yyyy-MM-dd HH:mm", Locale.ROOT);
        long sum = 0;
        for (int i = 0; i < 2000; i++) {
            sum += decimal.format(number(i) / 7.0).length() + date.format(new Date(i * 99_999_999L)).length();
        }
        return sum;
    }

    // Time

    public static long dateArithmetic() {
        ZoneId zone = ZoneId.of("Europe/Paris");
        LocalDateTime start = LocalDateTime.of(2001, 2, 3, 4, 5);
        long sum = 0;
        for (int i = 0; i < 10_000; i++) {
            LocalDateTime then = start.plusHours(i * 7L).plusMonths(i & 7);
            sum += then.atZone(zone).toEpochSecond() + Duration.between(start, then).toDays();
        }
        return sum;
    }

    public static long datesAsText() {
        DateTimeFormatter format = DateTimeFormatter.ISO_LOCAL_DATE_TIME;
        long sum = 0;
        for (int i = 0; i < 2000; i++) {
            String text = format.format(LocalDateTime.ofEpochSecond(number(i) * 999L, 0, ZoneOffset.UTC));
            sum += LocalDateTime.parse(text, format).getDayOfYear();
        }
        return sum;
    }

    public static long clocks() {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            if (System.nanoTime() != 0 && System.currentTimeMillis() > 0 && Instant.now().getEpochSecond() > 0) sum++;
        }
        return sum;
    }

    // Collections

    public static long treeMap() {
        TreeMap<Integer, String> map = new TreeMap<>();
        long sum = 0;
        for (int i = 0; i < 15_000; i++) {
            map.put(number(i), name(i));
            sum += map.floorKey(number(i) + 50);
            if (map.size() > 2000) map.pollFirstEntry();
        }
        return sum;
    }

    public static long enumCollections() {
        Suit[] suits = Suit.values();
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            Map<Suit, String> map = new EnumMap<>(Suit.class);
            for (Suit suit : EnumSet.of(suits[i % 6], Suit.STARS)) map.put(suit, name(i));
            for (Map.Entry<Suit, String> entry : map.entrySet()) sum += entry.getKey().ordinal();
        }
        return sum;
    }

    public static long recentlyUsed() {
        Map<String, Integer> cache = new LinkedHashMap<>(16, 0.75f, true) {
            @Override protected boolean removeEldestEntry(Map.Entry<String, Integer> eldest) { return size() > 300; }
        };
        long sum = 0;
        for (int i = 0; i < 80_000; i++) sum += cache.computeIfAbsent(name(number(i)), String::length);
        return sum;
    }

    public static long priorityQueue() {
        PriorityQueue<long[]> queue = new PriorityQueue<>(Comparator.comparingLong(entry -> entry[0]));
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            queue.add(new long[] {number(i) + i * 100L});
            if (queue.size() > 500) sum += queue.poll()[0];
        }
        return sum;
    }

    public static long deques() {
        Deque<String> array = new ArrayDeque<>();
        Deque<String> linked = new LinkedList<>();
        long sum = 0;
        for (int i = 0; i < 200_000; i++) {
            array.addLast(name(i));
            if (array.size() > 40) linked.push(array.removeFirst());
            if (linked.size() > 40) sum += linked.removeLast().length();
        }
        return sum;
    }

    public static long immutableCollections() {
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            List<String> list = List.of(name(i), "one", "two");
            sum += Map.of("k", 1, "l", 2, "m", 3).get("l") + list.indexOf("two");
            for (String text : Collections.unmodifiableList(new ArrayList<>(list))) sum += text.length();
        }
        return sum;
    }

    public static long legacyCollections() {
        Hashtable<String, Integer> table = new Hashtable<>();
        Stack<String> stack = new Stack<>();
        for (int i = 0; i < 50_000; i++) {
            stack.push(name(i));
            if (i % 3 != 0) table.put(stack.pop(), i & 63);
        }
        return table.size() + stack.size();
    }

    public static long bitSets() {
        BitSet first = new BitSet();
        BitSet second = new BitSet();
        long sum = 0;
        for (int i = 0; i < NUMBERS.length; i++) (i % 2 == 0 ? first : second).set(NUMBERS[i] >> 3);
        for (int round = 0; round < 40; round++) {
            first.xor(second);
            sum += first.cardinality();
            for (int bit = first.nextSetBit(0); bit >= 0; bit = first.nextSetBit(bit + 1)) sum += bit;
        }
        return sum;
    }

    public static long sortDoublesAndLongs() {
        double[] doubles = Arrays.stream(NUMBERS).asDoubleStream().toArray();
        long[] longs = Arrays.stream(NUMBERS).asLongStream().toArray();
        Arrays.sort(doubles);
        Arrays.sort(longs);
        long sum = 0;
        for (int i = 0; i < 5000; i++) sum += longs[Arrays.binarySearch(doubles, NUMBERS[i])];
        return sum;
    }

    public static long hashArrays() {
        Object[] nested = {NAMES, Arrays.copyOf(NUMBERS, 1000), new double[300]};
        long sum = 0;
        for (int i = 0; i < 10; i++) sum += Arrays.hashCode(NUMBERS) + Arrays.hashCode(NOISE);
        for (int i = 0; i < 200; i++) sum += Arrays.deepHashCode(nested);
        return sum;
    }

    public static long shortStreams() {
        List<String> few = Arrays.asList(NAMES).subList(0, 6);
        long sum = 0;
        for (int i = 0; i < 10_000; i++) {
            int least = i & 7;
            sum += few.stream().filter(text -> text.length() > least).map(String::length).toList().size();
            if (few.stream().anyMatch(name(i)::equals)) sum++;
        }
        return sum;
    }

    public static long flatMapDistinct() {
        return IntStream.range(0, 10_000).boxed()
                .flatMap(i -> Stream.of(name(i), name(number(i)), "and"))
                .distinct()
                .sorted()
                .collect(Collectors.toMap(text -> text.charAt(0), String::length, Integer::sum))
                .hashCode();
    }

    public static long weakKeys() {
        Map<Object, Integer> map = new WeakHashMap<>();
        long sum = 0;
        for (int i = 0; i < 100_000; i++) sum += map.merge(name(number(i)), 1, (old, one) -> (old + one) & 63);
        return sum;
    }

    // Threads

    private static volatile long progress;

    public static long volatileField() {
        progress = 0;
        for (int i = 0; i < 300_000; i++) progress = progress + i;
        return progress;
    }

    public static long atomics() {
        AtomicInteger count = new AtomicInteger();
        AtomicLongArray slots = new AtomicLongArray(16);
        AtomicReference<String> latest = new AtomicReference<>("");
        AtomicBoolean flag = new AtomicBoolean();
        for (int i = 0; i < 100_000; i++) {
            slots.accumulateAndGet(i & 15, count.incrementAndGet(), Math::max);
            if (flag.compareAndSet(i % 2 == 1, i % 2 == 0)) latest.getAndSet(name(i));
        }
        return slots.get(3) + latest.get().length();
    }

    private static final class Counted {
        static final AtomicIntegerFieldUpdater<Counted> USES =
                AtomicIntegerFieldUpdater.newUpdater(Counted.class, "uses");
        volatile int uses;
    }

    public static long fieldUpdater() {
        Counted counted = new Counted();
        for (int i = 0; i < 300_000; i++) Counted.USES.lazySet(counted, Counted.USES.addAndGet(counted, 2) - 1);
        return counted.uses;
    }

    public static long longAdder() {
        LongAdder adder = new LongAdder();
        for (int i = 0; i < 500_000; i++) adder.add(i);
        return adder.sum();
    }

    public static long concurrentMap() {
        ConcurrentHashMap<String, Integer> map = new ConcurrentHashMap<>();
        long sum = 0;
        for (int i = 0; i < 60_000; i++) {
            sum += map.merge(name(number(i)), 1, Integer::sum) + map.getOrDefault(name(i), 0);
            if (i % 4 == 0) map.remove(name(i));
        }
        return sum;
    }

    public static long skipList() {
        ConcurrentSkipListMap<Integer, String> map = new ConcurrentSkipListMap<>();
        for (int i = 0; i < 10_000; i++) map.put(number(i), name(i));
        return map.headMap(500_000).size();
    }

    public static long concurrentQueues() throws InterruptedException {
        Queue<String> linked = new ConcurrentLinkedQueue<>();
        BlockingQueue<String> bounded = new ArrayBlockingQueue<>(16);
        long sum = 0;
        for (int i = 0; i < 50_000; i++) {
            linked.add(name(i));
            bounded.put(linked.remove());
            sum += bounded.take().length();
        }
        return sum;
    }

    public static long readLocks() {
        Lock read = new ReentrantReadWriteLock().readLock();
        StampedLock stamped = new StampedLock();
        long sum = 0;
        for (int i = 0; i < 100_000; i++) {
            read.lock();
            if (stamped.validate(stamped.tryOptimisticRead())) sum++;
            read.unlock();
        }
        return sum;
    }

    public static long futureChain() {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            CompletableFuture<Integer> start = new CompletableFuture<>();
            CompletableFuture<Integer> end =
                    start.thenApply(x -> x + 1).thenCompose(CompletableFuture::completedFuture).exceptionally(e -> 0);
            start.complete(i);
            sum += end.join();
        }
        return sum;
    }

    public static long executorTasks() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        List<Callable<Integer>> tasks = new ArrayList<>();
        for (int i = 0; i < 10_000; i++) tasks.add(name(i)::length);
        long sum = 0;
        for (Future<Integer> result : pool.invokeAll(tasks)) sum += result.get();
        pool.shutdown();
        return sum;
    }

    private static final class Halves extends RecursiveTask<Long> {
        private final int from;
        private final int to;

        Halves(int from, int to) {
            this.from = from;
            this.to = to;
        }

        @Override protected Long compute() {
            if (to - from == 1) return (long) number(from);
            int middle = (from + to) >>> 1;
            ForkJoinTask<Long> left = new Halves(from, middle).fork();
            return new Halves(middle, to).compute() + left.join();
        }
    }

    public static long forkJoin() { return ForkJoinPool.commonPool().invoke(new Halves(0, 60_000)); }

    private static final class Turns {
        private int turn;

        synchronized long play(int side) throws InterruptedException {
            for (int i = 0; i < 200; i++) {
                while (turn % 2 != side) wait();
                turn++;
                notifyAll();
            }
            return side;
        }
    }

    public static long waitAndNotify() throws Exception {
        Turns turns = new Turns();
        return together(() -> turns.play(0), () -> turns.play(1));
    }

    public static long producerConsumer() throws Exception {
        BlockingQueue<Integer> queue = new LinkedBlockingQueue<>(64);
        return together(() -> {
            for (int i = 0; i < 10_000; i++) queue.put(i);
            return null;
        }, () -> {
            long sum = 0;
            for (int i = 0; i < 10_000; i++) sum += queue.take();
            return sum;
        });
    }

    public static long parkWithPermit() {
        long sum = 0;
        for (int i = 0; i < 50_000; i++) {
            LockSupport.unpark(Thread.currentThread());
            LockSupport.park();
            if (!Thread.interrupted() && !Thread.holdsLock(NAMES)) sum++;
        }
        return sum;
    }

    public static long runtimeQueries() {
        Runtime runtime = Runtime.getRuntime();
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            if (runtime.availableProcessors() > 0 && runtime.freeMemory() > 0) sum++;
        }
        return sum;
    }

    private static final class Cleaning {
        static final Cleaner CLEANER = Cleaner.create();
    }

    public static long cleaners() {
        int[] cleaned = {0};
        for (int i = 0; i < 30_000; i++) Cleaning.CLEANER.register(NAMES, () -> cleaned[0]++).clean();
        return cleaned[0];
    }

    // Buffers and files

    public static long heapBuffer() {
        ByteBuffer buffer = ByteBuffer.allocate(15 * 4096).order(ByteOrder.LITTLE_ENDIAN);
        long sum = 0;
        for (int round = 0; round < 30; round++) {
            buffer.clear();
            for (int i = 0; i < 4096; i++) buffer.put((byte) i).putShort((short) i).putInt(i).putDouble(i);
            for (buffer.flip(); buffer.hasRemaining(); ) {
                sum += buffer.get() + buffer.getShort() + buffer.getInt() + (long) buffer.getDouble();
            }
        }
        return sum;
    }

    private static final ByteBuffer OUTSIDE = ByteBuffer.allocateDirect(NOISE.length);

    public static long bulkBuffers() {
        byte[] bytes = new byte[48];
        int[] ints = new int[32];
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            OUTSIDE.clear().put(NOISE, i, 128).flip();
            OUTSIDE.slice().asIntBuffer().get(ints);
            OUTSIDE.duplicate().get(bytes);
            sum += bytes[5] + ints[7];
        }
        return sum;
    }

    public static long typedView() {
        IntBuffer ints = OUTSIDE.duplicate().clear().order(ByteOrder.nativeOrder()).asIntBuffer();
        int sum = 0;
        for (int round = 0; round < 100; round++) {
            for (int i = 0; i < ints.limit(); i++) ints.put(i, i + round);
            for (int i = 0; i < ints.limit(); i++) sum += ints.get(i);
        }
        return sum;
    }

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    public static long byteArrayView() {
        long hash = 0;
        for (int round = 0; round < 100; round++) {
            for (int at = 0; at + 8 <= NOISE.length; at += 8) hash += (long) LONGS.get(NOISE, at) ^ round;
        }
        return hash;
    }

    private static final class Scratch {
        static final Path PATH = make(() -> Files.write(Files.createTempFile("idioms", null), NOISE));
        static final FileChannel CHANNEL = make(() -> FileChannel.open(PATH));
        static final ByteBuffer MAPPED = make(() -> CHANNEL.map(FileChannel.MapMode.READ_ONLY, 0, NOISE.length));

        static { PATH.toFile().deleteOnExit(); }
    }

    public static long mappedFile() {
        ByteBuffer mapped = Scratch.MAPPED;
        long sum = 0;
        for (int round = 0; round < 30; round++) {
            for (int at = 0; at < mapped.limit(); at += 4) sum += mapped.getInt(at) + mapped.get(at);
        }
        return sum;
    }

    public static long channelReads() throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(256);
        long sum = 0;
        for (int i = 0; i < 2000; i++) sum += Scratch.CHANNEL.read(buffer.clear(), i) + buffer.get(0);
        return sum;
    }

    public static long fileQueries() throws IOException {
        long sum = 0;
        for (int i = 0; i < 300; i++) {
            sum += Files.size(Scratch.PATH) + Scratch.PATH.toFile().length();
            try (InputStream in = new FileInputStream(Scratch.PATH.toFile())) {
                sum += in.read();
            }
        }
        return sum;
    }

    public static long selectOnPipe() throws IOException {
        Pipe pipe = Pipe.open();
        long sum = 0;
        try (Selector selector = Selector.open(); var in = pipe.source(); var out = pipe.sink()) {
            in.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            for (int i = 0; i < 500; i++) {
                out.write(OUTSIDE.clear().limit(64));
                sum += selector.select() + in.read(OUTSIDE.clear());
                selector.selectedKeys().clear();
            }
        }
        return sum;
    }

    public static long byteAtATime() throws IOException {
        InputStream in = new BufferedInputStream(new ByteArrayInputStream(NOISE));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (int b; (b = in.read()) >= 0; ) out.write(b);
        return out.size();
    }

    public static long gzip() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            for (int i = 0; i < 4000; i++) out.write(name(number(i)).getBytes(UTF_8));
        }
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
            return in.readAllBytes().length;
        }
    }

    // Reflection and method handles

    private static int scaled(int value, int factor) { return value * factor; }

    private static boolean isEven(int value) { return value % 2 == 0; }

    private static final class Handles {
        static final MethodHandle SCALED = find("scaled", MethodType.methodType(int.class, int.class, int.class));
        static final MethodHandle TRIPLED = MethodHandles.insertArguments(SCALED, 1, 3);
        static final MethodHandle COMBINED = MethodHandles.guardWithTest(
                find("isEven", MethodType.methodType(boolean.class, int.class)),
                MethodHandles.filterReturnValue(TRIPLED, TRIPLED),
                MethodHandles.catchException(TRIPLED, ArithmeticException.class,
                        MethodHandles.dropArguments(TRIPLED, 0, ArithmeticException.class)));
        static final MutableCallSite SITE = new MutableCallSite(COMBINED);
        static final MethodHandle INVOKER = SITE.dynamicInvoker();

        static MethodHandle find(String name, MethodType type) {
            return make(() -> MethodHandles.lookup().findStatic(Idioms.class, name, type));
        }
    }

    public static long handleCombinators() throws Throwable {
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) sum += (int) Handles.INVOKER.invokeExact(i);
        return sum;
    }

    public static long handlesInATable() throws Throwable {
        MethodHandle[] table = {Handles.TRIPLED, Handles.COMBINED, MethodHandles.identity(int.class)};
        long sum = 0;
        for (int i = 0; i < 100_000; i++) sum += (Integer) table[i % 3].invoke((Object) i);
        return sum;
    }

    public static long handleWithArguments() throws Throwable {
        long sum = 0;
        for (int i = 0; i < 10_000; i++) sum += (Integer) Handles.SCALED.invokeWithArguments(i, 3);
        return sum;
    }

    @Retention(RetentionPolicy.RUNTIME)
    private @interface Weight {
        int value();
    }

    @Weight(3)
    private static final class Annotated {
        @Weight(4) int field;

        Annotated() {}

        @Weight(5) void method() {}
    }

    public static long annotations() throws ReflectiveOperationException {
        long sum = 0;
        for (int i = 0; i < 10_000; i++) {
            sum += Annotated.class.getAnnotation(Weight.class).value();
            sum += Annotated.class.getDeclaredField("field").getAnnotation(Weight.class).value();
            sum += Annotated.class.getDeclaredMethod("method").getAnnotation(Weight.class).value();
        }
        return sum;
    }

    public static long reflectiveCreation() throws ReflectiveOperationException {
        Constructor<Annotated> constructor = Annotated.class.getDeclaredConstructor();
        long sum = 0;
        for (int i = 0; i < 50_000; i++) {
            kept = constructor.newInstance();
            kept = Array.newInstance(THINGS[i & 3].getClass(), 3);
            sum += Array.getLength(kept);
        }
        return sum;
    }

    public static long reflectiveArrays() {
        long sum = 0;
        int[] copy = new int[16];
        for (int i = 0; i < 20_000; i++) {
            Array.set(copy, i & 15, Array.get(NUMBERS, i & 255));
            sum += Array.getInt(copy, 0);
        }
        return sum;
    }

    public static long classesByName() throws ClassNotFoundException {
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            Class<?> type = THINGS[i % THINGS.length].getClass();
            sum += Class.forName(type.getName()).getSimpleName().length() + type.getInterfaces().length;
        }
        return sum;
    }

    private static final ClassValue<Integer> NAME_LENGTHS = new ClassValue<>() {
        @Override protected Integer computeValue(Class<?> type) { return type.getName().length(); }
    };

    public static long classValues() {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) {
            Class<?> type = THINGS[i % THINGS.length].getClass();
            sum += NAME_LENGTHS.get(type) + (type.isInstance(THINGS[i & 7]) ? 1 : 0);
        }
        return sum;
    }

    /** What {@link #defineClasses} defines. */
    public static final class Plugin implements IntSupplier {
        @Override public int getAsInt() { return 7; }
    }

    private static final class PluginLoader extends ClassLoader {
        static final byte[] FILE = make(() -> Idioms.class.getResourceAsStream("Idioms$Plugin.class").readAllBytes());

        Class<?> define() { return defineClass(null, FILE, 0, FILE.length); }
    }

    public static long defineClasses() throws ReflectiveOperationException {
        long sum = 0;
        for (int i = 0; i < 50; i++) {
            sum += ((IntSupplier) new PluginLoader().define().getConstructor().newInstance()).getAsInt();
        }
        return sum;
    }

    // Cryptography

    public static long chaCha20() throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("ChaCha20-Poly1305");
        SecretKeySpec key = new SecretKeySpec(NOISE, 0, 32, "ChaCha20");
        cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(NOISE, 32, 12));
        for (int i = 0; i < 3; i++) kept = cipher.update(NOISE);
        return Arrays.hashCode(cipher.doFinal());
    }

    public static long sha3() throws GeneralSecurityException {
        MessageDigest digest = MessageDigest.getInstance("SHA3-256");
        for (int i = 0; i < 8; i++) digest.update(NOISE);
        return Arrays.hashCode(digest.digest());
    }

    public static long passwordHash() throws GeneralSecurityException {
        PBEKeySpec password = new PBEKeySpec(name(0).toCharArray(), Arrays.copyOf(NOISE, 16), 4000, 256);
        SecretKeyFactory factory = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256");
        return Arrays.hashCode(factory.generateSecret(password).getEncoded());
    }

    private static KeyPair keys(String algorithm) {
        return make(() -> KeyPairGenerator.getInstance(algorithm).generateKeyPair());
    }

    private static final class Curves {
        static final KeyPair P256 = keys("EC");
        static final KeyPair X25519 = keys("X25519");
    }

    public static long ellipticSignature() throws GeneralSecurityException {
        Signature signature = Signature.getInstance("SHA256withECDSA");
        signature.initSign(Curves.P256.getPrivate());
        signature.update(NOISE, 0, 100);
        byte[] signed = signature.sign();
        signature.initVerify(Curves.P256.getPublic());
        signature.update(NOISE, 0, 100);
        return signature.verify(signed) ? 1 : 0;
    }

    public static long keyAgreement() throws GeneralSecurityException {
        KeyAgreement agreement = KeyAgreement.getInstance("X25519");
        long sum = 0;
        for (int i = 0; i < 8; i++) {
            agreement.init(Curves.X25519.getPrivate());
            agreement.doPhase(Curves.X25519.getPublic(), true);
            sum += agreement.generateSecret().length;
        }
        return sum;
    }
}
