import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Comparing, searching and decoding texts that are long enough for the widest vectors, with the oddity at every place. */
public class LongStrings {
    public static void main(String[] args) {
        long sum = 0;
        for (int length : new int[] {127, 128, 129, 160, 191, 300}) {
            String plain = "a".repeat(length);
            for (int at = 0; at < length; at++) {
                char[] chars = plain.toCharArray();
                chars[at] = 'é';
                String odd = new String(chars);
                byte[] bytes = odd.getBytes(StandardCharsets.ISO_8859_1);
                sum = sum * 31 + odd.compareTo(plain) + (odd.equals(plain) ? 1 : 0) + odd.indexOf('é');
                sum = sum * 31 + odd.indexOf("aaé") + 7 * odd.indexOf("éaa", at / 2) + odd.indexOf("éé");
                sum = sum * 31 + odd.indexOf(odd.substring(length / 3)) + odd.indexOf(odd + "a") + odd.indexOf("", at);
                sum = sum * 31 + Arrays.mismatch(bytes, plain.getBytes(StandardCharsets.ISO_8859_1));
                sum = sum * 31 + new String(bytes, StandardCharsets.UTF_8).hashCode();
            }
        }
        System.out.println(sum);
    }
}
