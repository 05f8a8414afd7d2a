-- What was each customer's net revenue in a year?
SELECT c.UNVAN, sum(CASE f.TURU WHEN 'S' THEN f.ARA_TOPLAM ELSE -f.ARA_TOPLAM END) AS NET_CIRO
FROM FATURA f
JOIN CARI c ON c.CARI_NO = f.CARI_NO
WHERE f.IPTAL = 'H' AND f.TURU IN ('S', 'I') AND strftime('%Y', f.TARIH) = :year
GROUP BY c.CARI_NO, c.UNVAN;
